"""Organs. Each module declares its own tissues, lays them out, and says which outlines are gold."""

"""Synthetic images, slides and documents, each with exact gold."""

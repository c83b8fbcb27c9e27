"""CVAT: its XML, masks and backups, its API's JSON, and what its server computes. No server is needed."""

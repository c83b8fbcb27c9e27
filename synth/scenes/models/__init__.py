"""The things that scenes are made of. Models are cached, so treat them as read-only."""

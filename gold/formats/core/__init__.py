"""What the formats share: files, text, limits, and the shapes that readers collect."""

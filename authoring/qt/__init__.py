"""The window: napari layers that show the document, the overlay that takes the mouse, and the dock."""

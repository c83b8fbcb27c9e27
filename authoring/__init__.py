"""Gold is drawn here: an editing core with no Qt in it, and in `qt` the napari views of that core."""

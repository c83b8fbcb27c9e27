"""Finding nuclei in H&E, H-DAB and fluorescence, with no trained network and nothing to download."""

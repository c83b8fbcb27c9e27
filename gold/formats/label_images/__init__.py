"""Label images: PNG and TIFF files in which a pixel's value is the number of its object or class."""

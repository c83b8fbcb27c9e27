"""Label images: PNG and TIFF files in which a pixel's value is the number of its object or class.

A class's connected pieces are its objects. Cellpose's file names mean objects; `class`
in the name, or a `classes.txt`, means classes. Otherwise values that lie in several
pieces are taken for classes. Among small values, 255 is an ignore region.
"""

"""COCO JSON.

Both kinds of run lengths are read, and the uncompressed kind is written. A list of
results takes its ids from a COCO file beside it, or else from the numbers in the
images' names. Captions and panoptic segments are refused. Here and in YOLO, a keypoint
with a confidence under 0.25 is absent.
"""

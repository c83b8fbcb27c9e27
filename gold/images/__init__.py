"""Image and slide files, opened lazily: opening one reads its header and no pixels."""

from goldseed.gold.images.base import ImageFile
from goldseed.gold.images.colours import CHANNEL_COLORS
from goldseed.gold.images.companions import files_of
from goldseed.gold.images.endings import IMAGE_ENDINGS, PHOTO_ENDINGS, SLIDE_ENDINGS, TIFF_ENDINGS
from goldseed.gold.images.finding import find_images, image_paths, is_zarr
from goldseed.gold.images.opening import open_image

__all__ = [
    "CHANNEL_COLORS", "IMAGE_ENDINGS", "PHOTO_ENDINGS", "SLIDE_ENDINGS", "TIFF_ENDINGS", "ImageFile",
    "files_of", "find_images", "image_paths", "is_zarr", "open_image",
]  # fmt: skip

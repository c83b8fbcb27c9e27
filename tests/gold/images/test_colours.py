"""Colours against the truth, Pillow and OpenSlide, over the ways in which a TIFF or PNG can store them."""

import itertools
import struct

import imagecodecs
import numpy as np
import openslide
import pytest
import tifffile
from PIL import Image

from goldseed.gold import InputError
from goldseed.gold.images import open_image

PATCHES = np.array(
    [[(200, 30, 30), (30, 160, 60), (40, 60, 200)], [(240, 240, 240), (0, 0, 0), (255, 255, 255)]]
)
TRUE = PATCHES.repeat(32, axis=0).repeat(32, axis=1).astype(np.uint8)
GREY = np.asarray(Image.fromarray(TRUE).convert("L"))
LAB_TRUE = np.asarray(Image.fromarray(TRUE).convert("LAB").convert("RGB"))
"""Eight bits of L*a*b* cannot hold TRUE exactly."""
LOSSLESS = [None, "lzw", "zlib", "packbits", "zstd", "lzma"]
LAYOUTS = [{}, {"rowsperstrip": 16}, {"tile": (32, 32)}, {"byteorder": ">", "bigtiff": True}]


def shown(path):
    image = open_image(path)
    return image.region(0, 0, image.width, image.height)


def gap(picture, other):
    """The largest difference in the middle of any patch, away from where JPEG rings."""
    return np.abs(
        np.atleast_3d(picture)[16::32, 16::32].astype(int) - np.atleast_3d(other)[16::32, 16::32]
    ).max()


def write(path, pixels, photometric, planar=False, **options):
    if pixels.ndim == 3:
        options["planarconfig"] = "separate" if planar else "contig"
        pixels = np.moveaxis(pixels, -1, 0) if planar else pixels
    tifffile.imwrite(path, pixels, photometric=photometric, metadata=None, **options)
    return path


def in_mode(mode):
    image = Image.fromarray(TRUE).convert(mode)
    return np.frombuffer(image.tobytes(), np.uint8).reshape(*TRUE.shape[:2], -1)


def palette_image():
    colormap = np.zeros((3, 256), np.uint16)
    colormap[:, :6] = PATCHES.reshape(6, 3).T * 257
    return np.arange(6, dtype=np.uint8).reshape(2, 3).repeat(32, axis=0).repeat(32, axis=1), colormap


KINDS = {
    "rgb": (TRUE, {}, TRUE, 0),
    "minisblack": (GREY, {}, GREY, 0),
    "miniswhite": (255 - GREY, {}, GREY, 0),
    "palette": (palette_image()[0], {"colormap": palette_image()[1]}, TRUE, 0),
    "separated": (in_mode("CMYK"), {}, TRUE, 0),
    "ycbcr": (in_mode("YCbCr"), {"subsampling": (1, 1)}, TRUE, 3),
    "cielab": (in_mode("LAB"), {}, LAB_TRUE, 0),
    "icclab": (in_mode("LAB") ^ np.array((0, 128, 128), np.uint8), {}, LAB_TRUE, 0),
}


@pytest.mark.parametrize("photometric", KINDS)
def test_eight_bits_in_every_layout_and_compression(tmp_path, photometric):
    stored, options, true, tolerance = KINDS[photometric]
    planes = (False, True) if stored.ndim == 3 else (False,)
    for number, (compression, layout, planar) in enumerate(itertools.product(LOSSLESS, LAYOUTS, planes)):
        path = tmp_path / f"{number}.tif"
        write(path, stored, photometric, planar, compression=compression, **layout, **options)
        picture, case = shown(path), (compression, layout, planar)
        assert gap(picture, true) <= tolerance, case
        # Pillow misreads uncompressed YCbCr, planes of L*a*b*, and big-endian BigTIFF.
        misread = (photometric, compression) == ("ycbcr", None) or (photometric == "cielab" and planar)
        if photometric != "icclab" and not misread and "bigtiff" not in layout:
            with Image.open(path) as pillow:
                assert gap(picture, np.asarray(pillow.convert("RGB"))) <= min(tolerance, 2), case
        openslide_reads = "lab" not in photometric and (not planar or photometric == "rgb")
        if "tile" in layout and compression in (None, "lzw", "zlib") and openslide_reads:
            slide = openslide.OpenSlide(path).read_region((0, 0), 0, TRUE.shape[1::-1])
            assert gap(picture, np.asarray(slide)[..., :3]) <= min(tolerance, 2), case


@pytest.mark.parametrize("layout", LAYOUTS[1:3])
@pytest.mark.parametrize(
    "options",
    [
        {"compression": "jpeg"},
        {"compression": "jpeg", "subsampling": (1, 1)},
        {"compression": "jpeg", "compressionargs": {"outcolorspace": "rgb"}},
        {"compression": "jpeg", "planar": True},
        {"compression": "jpeg2000"},
        {"compression": "jpegxl"},
        {"compression": "webp"},
        {"compression": "png"},
        {"compression": "lzw", "predictor": True},
    ],
    ids=str,
)
def test_picture_codecs(tmp_path, options, layout):
    assert gap(shown(write(tmp_path / "a.tif", TRUE, "rgb", **options, **layout)), TRUE) <= 3


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        *itertools.product(["1", "L", "P", "RGB", "CMYK", "YCbCr", "LAB"], ["raw", "tiff_lzw", "packbits"]),
        *itertools.product(["L", "RGB", "CMYK", "YCbCr"], ["jpeg"]),
        *itertools.product(["1"], ["group3", "group4", "tiff_ccitt"]),
    ],
)
def test_what_pillow_writes(tmp_path, mode, compression):
    image = Image.fromarray(TRUE).convert(mode, dither=Image.Dither.NONE)
    image.save(tmp_path / "a.tif", compression=compression)
    assert gap(shown(tmp_path / "a.tif"), np.asarray(image.convert("RGB"))) <= 3


def test_subsampled_ycbcr_without_jpeg(tmp_path):
    luma, chroma = in_mode("YCbCr")[..., 0], in_mode("YCbCr")[::2, ::2, 1:]
    blocks = np.dstack([luma[::2, ::2], luma[::2, 1::2], luma[1::2, ::2], luma[1::2, 1::2], chroma])
    path = write(tmp_path / "a.tif", TRUE, "ycbcr", subsampling=(1, 1))
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages[0].tags["YCbCrSubSampling"].overwrite((2, 2))
        tiff.filehandle.seek(tiff.pages[0].dataoffsets[0])
        tiff.filehandle.write(blocks.tobytes())
    assert gap(shown(path), TRUE) <= 3


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(
    ("dtype", "white"),
    [("u2", 65535), ("u2", 4095), ("u2", 1023), ("u2", 255), ("i2", 32767), ("u4", 2**32 - 1),
     ("f4", 1), ("f4", 255), ("f2", 1), ("f8", 1)],
)  # fmt: skip
def test_deep_colour_and_grey(tmp_path, dtype, white, planar):
    deep = (TRUE / 255 * white).astype(dtype)
    assert gap(shown(write(tmp_path / "a.tif", deep, "rgb", planar, compression="zlib")), TRUE) <= 1
    assert gap(shown(write(tmp_path / "b.tif", deep[..., 0], "minisblack")), TRUE[..., 0]) <= 1
    assert gap(shown(write(tmp_path / "c.tif", deep[..., 0], "miniswhite")), 255 - TRUE[..., 0]) <= 1


def test_deep_ink_lab_and_palette(tmp_path):
    ink, lab = in_mode("CMYK").astype(np.uint16) * 257, in_mode("LAB").astype(np.uint16) << 8
    assert gap(shown(write(tmp_path / "a.tif", ink, "separated")), TRUE) == 0
    assert gap(shown(write(tmp_path / "b.tif", lab, "cielab")), LAB_TRUE) == 0
    indexes, colormap = palette_image()
    long = np.pad(colormap, ((0, 0), (1000, 65536 - 1256)))
    assert (
        gap(shown(write(tmp_path / "c.tif", indexes + np.uint16(1000), "palette", colormap=long)), TRUE) == 0
    )
    assert gap(shown(write(tmp_path / "d.tif", indexes, "palette", colormap=colormap >> 8)), TRUE) == 0


def test_itu_lab(tmp_path):
    lab = in_mode("LAB")[:, :64]  # the blue patch is bluer than this coding can hold
    coded = np.dstack([lab[..., 0], (lab[..., 1:].view(np.int8) + np.array([85, 75])) * 255 / (170, 200)])
    path = write(tmp_path / "a.tif", np.rint(coded).astype(np.uint8), "itulab")
    assert gap(shown(path), LAB_TRUE[:, :64]) <= 4


@pytest.mark.parametrize("bits", [1, 2, 4])
@pytest.mark.parametrize("photometric", ["minisblack", "miniswhite"])
def test_few_bits(tmp_path, bits, photometric):
    stored = (GREY > 127) if bits == 1 else GREY >> (8 - bits)
    path = write(tmp_path / "a.tif", stored, photometric, bitspersample=bits)
    with Image.open(path) as pillow:
        assert gap(shown(path), np.asarray(pillow.convert("RGB"))) == 0


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("white", [255, 65535])
@pytest.mark.parametrize("alpha", ["unassalpha", "assocalpha"])
@pytest.mark.parametrize("colours", [TRUE, GREY[..., None]], ids=["rgb", "minisblack"])
def test_what_is_transparent_is_shown_on_white(tmp_path, colours, alpha, white, planar):
    opacity = np.array([[0, 0.5, 1], [0.25, 1, 1]]).repeat(32, axis=0).repeat(32, axis=1)[..., None]
    stored = np.dstack([colours / 255 * (opacity if alpha == "assocalpha" else 1), opacity]) * white
    stored = np.rint(stored).astype(np.min_scalar_type(white))
    photometric = "rgb" if colours.shape[2] == 3 else "minisblack"
    path = write(tmp_path / "a.tif", stored, photometric, planar, extrasamples=[alpha])
    true = np.rint(colours * opacity + 255 * (1 - opacity))
    assert gap(shown(path), true) <= 1
    if alpha == "unassalpha":
        (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(stored))
        assert gap(shown(tmp_path / "a.png"), true) <= 1


def test_an_extra_sample_that_is_no_alpha_is_left_out(tmp_path):
    stored = np.dstack([TRUE, np.zeros_like(GREY)])
    assert gap(shown(write(tmp_path / "a.tif", stored, "rgb", extrasamples=["unspecified"])), TRUE) == 0


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_png(tmp_path, white):
    for true in (TRUE, GREY):
        (tmp_path / "a.png").write_bytes(imagecodecs.png_encode((true / 255 * white).astype(np.uint16)))
        assert gap(shown(tmp_path / "a.png"), true) <= 1


def test_a_dim_eight_bit_grey_is_not_brightened(tmp_path):
    assert gap(shown(write(tmp_path / "a.tif", GREY // 4, "minisblack")), GREY // 4) == 0


def test_a_few_bright_pixels_and_missing_values_do_not_blank_a_picture(tmp_path):
    stored = np.full((100, 100), 7, np.float32)
    stored[0, :3] = np.nan, np.inf, 900
    assert shown(write(tmp_path / "a.tif", stored, "minisblack"))[0, :4, 0].tolist() == [0, 255, 255, 0]


def ome_color(red, green, blue):
    return struct.unpack(">i", bytes([red, green, blue, 255]))[0]


@pytest.mark.parametrize(
    "channel",
    [
        {"Name": ["Blue", "Green", "Red"]},
        {"Color": [ome_color(0, 0, 255), ome_color(0, 255, 0), ome_color(255, 0, 0)]},
        {},
    ],
)
def test_brightfield_that_is_stored_as_three_channels(tmp_path, channel):
    planes = np.moveaxis(TRUE, -1, 0)[:: -1 if channel else 1]
    notes = {"axes": "CYX", "Channel": channel}
    tifffile.imwrite(tmp_path / "a.ome.tif", planes, photometric="minisblack", metadata=notes)
    assert gap(shown(tmp_path / "a.ome.tif"), TRUE) == 0
    assert open_image(tmp_path / "a.ome.tif").channels == ()


def test_fluorescence_has_the_colours_that_its_file_states(tmp_path):
    planes = np.zeros((2, 8, 8), np.uint16)
    planes[0, 0], planes[1, 1] = 900, 3000
    colors = [(255, 0, 255), (0, 255, 0)]
    notes = {"axes": "CYX", "Channel": {"Color": [ome_color(*color) for color in colors]}}
    tifffile.imwrite(tmp_path / "a.ome.tif", planes, metadata=notes)
    tables = [np.outer(np.array(color) // 255, np.arange(256)).astype(np.uint8) for color in colors]
    tifffile.imwrite(tmp_path / "b.tif", planes, imagej=True, metadata={"axes": "CYX", "LUTs": tables})
    for name in ("a.ome.tif", "b.tif"):
        assert list(map(tuple, shown(tmp_path / name)[:3, 0])) == [*colors, (0, 0, 0)]


def test_light_channels_that_are_named_for_markers_stay_channels(tmp_path, shared):
    notes = {"axes": "CYX", "Channel": {"Name": ["DAPI", "CD8", "CK"]}}
    tifffile.imwrite(
        tmp_path / "a.ome.tif", np.moveaxis(TRUE, -1, 0), photometric="minisblack", metadata=notes
    )
    assert open_image(tmp_path / "a.ome.tif").channels == ("DAPI", "CD8", "CK")
    assert len(open_image(shared / "samples/slides/ome/multi-channel.ome.tif").channels) == 3


def test_akoyas_channels_have_their_names_and_colours(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.qptiff") as tiff:
        for name, color in [("DAPI", "0,0,255"), ("Opal 570", "255,255,0")]:
            notes = (
                f"<QPI><ImageType>FullResolution</ImageType><Name>{name}</Name><Color>{color}</Color></QPI>"
            )
            tiff.write(GREY, description=notes, software="PerkinElmer-QPI", tile=(32, 32), metadata=None)
        tiff.write(TRUE[::4, ::4], software="PerkinElmer-QPI", metadata=None)
    image = open_image(tmp_path / "a.qptiff")
    assert (image.channels, image.colours.channel_colors) == (
        ("DAPI", "Opal 570"),
        [(0, 0, 255), (255, 255, 0)],
    )


def test_a_sensors_raw_data_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"raw data.*CFA"):
        open_image(write(tmp_path / "a.tif", GREY, "cfa"))

"""Planes of a stack, and OME-Zarr."""

import numpy as np
import pytest
import tifffile
import zarr

from goldseed.gold import InputError
from goldseed.gold.images import find_images, open_image
from goldseed.gold.read_options import Plane

STACK = np.random.default_rng(0).integers(0, 4000, (2, 2, 5, 40, 60), dtype=np.uint16)
"""Time, channel, depth, rows and columns."""
TYPES = {"t": "time", "c": "channel"}


def write_zarr(path, pixels=STACK, axes="tczyx", version="0.4", **more):
    group = zarr.open_group(path, mode="w", zarr_format=3 if version == "0.5" else 2)
    datasets = []
    for level in (0, 1):
        array = pixels[..., :: level + 1, :: level + 1]
        group.create_array(str(level), data=array, chunks=(*[1] * (array.ndim - 2), 20, 30))
        scale = [1] * (array.ndim - 2) + [250 * (level + 1)] * 2
        datasets.append(
            {"path": str(level), "coordinateTransformations": [{"type": "scale", "scale": scale}]}
        )
    stated = [{"name": axis, "type": TYPES.get(axis, "space"), "unit": "nanometer"} for axis in axes]
    pyramid = {"datasets": datasets} | {"0.2": {}, "0.3": {"axes": list(axes)}}.get(version, {"axes": stated})
    notes = {"multiscales": [pyramid], **more}
    group.attrs.update({"ome": notes} if version == "0.5" else notes)
    return path


@pytest.mark.parametrize("version", ["0.2", "0.3", "0.4", "0.5"])
def test_ome_zarr_has_levels_channels_planes_and_scale(tmp_path, version):
    looks = [{"label": "DAPI", "color": "0000FF", "window": {"start": 10, "end": 900}}, {"color": "FF0000"}]
    path = write_zarr(tmp_path / "a.ome.zarr", version=version, omero={"channels": looks})
    image = open_image(path, Plane(z=3, t=1))
    assert (image.levels, image.channels) == ([(60, 40), (30, 20)], ("DAPI", "Channel 2"))
    assert image.mpp == (0.25 if version >= "0.4" else None)
    assert (image.read_level(1, 2, 3, 4, 5)[..., 1] == STACK[1, 1, 3, 6:16:2, 4:12:2]).all()
    assert image.ranges[:, 0].tolist() == [10, 900] and not image.overview()[..., 1].any()
    assert image.item().stem == "a" and image.identity == open_image(path).identity


def test_ome_zarr_reads_only_the_chunks_that_are_asked_for(tmp_path):
    pixels = STACK[0, 0, 0].astype(np.uint8)
    path = write_zarr(tmp_path / "a.zarr", pixels, "yx")
    (path / "0" / "1.1").write_bytes(b"broken")
    image = open_image(path)
    assert (image.region(0, 0, 30, 20)[..., 0] == pixels[:20, :30]).all()
    with pytest.raises(InputError, match=r"a\.zarr: cannot read it"):
        image.overview()


def test_what_bioformats2raw_writes_is_one_image_in_a_folder(tmp_path):
    zarr.open_group(tmp_path / "a.zarr", mode="w", zarr_format=2).attrs["bioformats2raw.layout"] = 3
    write_zarr(tmp_path / "a.zarr" / "0")
    (tmp_path / "a.zarr" / "thumbnail.png").touch()
    assert find_images(tmp_path) == find_images(tmp_path / "a.zarr") == {"a.zarr": tmp_path / "a.zarr"}
    assert open_image(tmp_path / "a.zarr").width == 60


@pytest.mark.parametrize(("notes", "named"), [({"plate": {}}, "plate"), ({}, "not an OME-Zarr image")])
def test_other_zarr_is_refused(tmp_path, notes, named):
    zarr.open_group(tmp_path / "a.zarr", mode="w").attrs.update(notes)
    with pytest.raises(InputError, match=named):
        open_image(tmp_path / "a.zarr")


@pytest.mark.parametrize("kind", ["ome", "imagej"])
def test_a_plane_of_a_tiff_stack(tmp_path, kind):
    tifffile.imwrite(tmp_path / "a.tif", STACK.swapaxes(1, 2), metadata={"axes": "TZCYX"}, **{kind: True})
    for plane in (None, Plane(4, 1)):
        z, t = plane or (0, 0)
        pixels = open_image(tmp_path / "a.tif", plane).read_level(0, 0, 0, 60, 40)
        assert (np.moveaxis(pixels, -1, 0) == STACK[t, :, z]).all()
    with pytest.raises(InputError, match=r"no plane z=5.*z from 0 to 4 and t from 0 to 1"):
        open_image(tmp_path / "a.tif", Plane(5))


def test_plain_pages_count_as_depth(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK[0, 0], metadata=None)
    image = open_image(tmp_path / "a.tif", Plane(2))
    assert image.last_plane == (4, 0) and (image.read_level(0, 0, 0, 60, 40)[..., 0] == STACK[0, 0, 2]).all()

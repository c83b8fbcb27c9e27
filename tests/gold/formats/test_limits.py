"""Bad and oversized files get a clear refusal, and nothing else."""

import gzip
import json

import numpy as np
import pytest

from goldseed.gold import InputError, Shape, formats
from goldseed.gold.formats.core import limits
from tests.gold.formats.examples import PHOTO, TEXT_FORMATS, dumps, on_photo, zipped
from tests.gold.formats.fuzz import TARGETS, is_read, mutated, seeds


def ring(points):
    return json.dumps({"type": "Polygon", "coordinates": [points]})


def mask(side, counts):
    annotation = {"image_id": 1, "category_id": 1, "segmentation": {"size": [side, side], "counts": counts}}
    return json.dumps({"images": [{"id": 1}], "annotations": [annotation]})


REFUSED = {
    "declares XML entities": lambda: (
        '<!DOCTYPE a [<!ENTITY e "text">]><ASAP_Annotations>&e;</ASAP_Annotations>'
    ),
    "levels of nesting": lambda: "<ASAP_Annotations>" + "<a>" * 5000,
    "nested too deeply": lambda: "[" * 200_000,
    "bytes unpacked": lambda: gzip.compress(b" " * (33 << 20)),
    "unpacked from an archive": lambda: zipped({f"{n}.json": b" " * (12 << 20) for n in range(3)}),
    "archive is damaged": lambda: zipped({"a.json": "{}"})[:-30],
    "cross themselves": lambda: ring(np.random.default_rng(0).uniform(0, 99, (600, 2)).tolist()),
    "vertices": lambda: (
        f'<annotations><image name="a"><polygon points="{"1,1;" * 1_000_001}"/></image></annotations>'
    ),
    "run over one another": lambda: ring([[0, 0], [9, 9]] * 2000),
    "vertices or keyframes": lambda: "<ASAP_Annotations><Annotation>" + "<Coordinate/>" * 1_000_001,
    "its own diagonal": lambda: ring([[0, 0], [9, 9]] * 3000),
    "pixels in a mask": lambda: mask(50_000, [0, 1, 50_000**2 - 2, 1]),
    "stretches": lambda: mask(10**6, [0, 10**12]),
    "stretches of pixels": lambda: mask(500, "111".ljust(500**2, "0")),
    "pairs of numbers": lambda: '{"shapes": [[%s1]], "imagePath": ""}' % ("1," * 2_000_002),
    "do not add up": lambda: mask(4, [3, 3]),
    "frames": lambda: "99999999,1,0,0,10,10",
    "cannot be a coordinate": lambda: ring([[0, 0], [1e300, 0], [0, 1]]),
    "it is empty": lambda: " \n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals_name_the_file_and_the_cause(message):
    with pytest.raises(InputError, match=f"^given.*{message}"):
        formats.loads(REFUSED[message](), "given")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.json").open("wb") as stream:
        stream.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="bytes in a file"):
        formats.read(tmp_path / "a.json")


@pytest.mark.parametrize("format", TEXT_FORMATS)
@pytest.mark.parametrize("word", [b"NaN", b"Infinity", b"1e999"])
def test_what_is_not_a_number_is_never_a_coordinate(format, word):
    data = dumps(on_photo(Shape.box((10, 10, 20, 20)), Shape.box((77, 10, 177, 20))), format)[0]
    spot = {"label-studio": b"38.5", "yolo": b"0.635000", "voc": b"177"}.get(format, b"77.0")
    with pytest.raises(InputError):
        formats.loads(data.replace(spot, word), "a.txt", [PHOTO])


def test_a_link_out_of_a_folder_is_refused(tmp_path):
    (private,) = formats.write(on_photo(), tmp_path / "private.geojson", "geojson")
    (tmp_path / "work").mkdir()
    (tmp_path / "work/a.geojson").symlink_to(private)
    with pytest.raises(InputError, match="leads out"):
        formats.read(tmp_path / "work")


def test_names_in_an_archive_lead_nowhere():
    data = dumps(on_photo(Shape.point(1, 1)), "asap")[0]
    gold = formats.loads(
        zipped({"../../a.xml": data, "d\\b.xml": data, "__MACOSX/._a.xml": b"\0\5"}), "a.zip"
    )
    assert [item.name for item in gold.items] == ["a", "d/b"]


@pytest.mark.parametrize("target", TARGETS)
def test_mutated_files_give_sound_gold_or_a_clear_error(target, tmp_path):
    rng = np.random.default_rng(0)
    assert {is_read(target, mutated(seeds()[target], rng), tmp_path, rng) for _ in range(100)} == {
        True,
        False,
    }

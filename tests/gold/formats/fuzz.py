"""A mutation fuzzer for every parser that we wrote. The tests run a little of it. For a longer run:

    python -m tests.gold.formats.fuzz SECONDS [FAMILY...]

That also mutates the small real files in ../shared, and saves each new kind of failure in the current folder.
"""

import io
import re
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np
import roifile
import shapely

from goldseed.fixtures.taskfile import TaskFile
from goldseed.gold import Gold, InputError, Item, formats
from goldseed.gold.errors import collect_warnings
from goldseed.gold.formats import answers
from goldseed.gold.formats.cvat.backup import write_backup
from goldseed.gold.formats.cvat.fit_to_platform import hosted
from goldseed.gold.formats.qupath import java
from goldseed.gold.formats.qupath.project import dump_project
from goldseed.gold.state import Annotation, Project
from tests.gold.formats.examples import EVERYTHING, MOVING, PHOTO, dumps, zipped
from tests.gold.qupath.samples import PROJECT

FAMILIES = {
    "xml": ("asap", "aperio", "cvat", "cvat-video", "voc"),
    "geojson": ("geojson", "qupath"),
    "json": ("labelme", "coco", "label-studio", "labelbox", "via"),
    "text": ("yolo", "mot", "csv", "napari-csv", "dota", "table", "number", "answer-json", "task-file"),
    "binary": ("instance-mask", "tiff-mask", "imagej"),
    "qpdata": ("qpdata", "qupath-project"),
    "archives": ("cvat-backup", "data-set"),
}
TARGETS = [target for family in FAMILIES.values() for target in family]
REAL = {
    "asap": "samples/asap/**/*.xml",
    "aperio": "samples/cases/aperio*/*.xml",
    "cvat": "samples/cvat_images/**/*.xml",
    "cvat-video": "samples/cvat_video/**/*.xml",
    "qupath": "samples/qupath/**/*json",
    "labelme": "samples/labelme/**/*.json",
    "coco": "samples/coco/**/*.json",
    "label-studio": "samples/labelstudio/**/*.json",
    "yolo": "samples/yolo/**/labels/*.txt",
    "qpdata": "platforms/qupath/*/*.qpdata",
    "cvat-backup": "platforms/cvat/backups/*.zip",
    "data-set": "platforms/cvat/exports/*.zip",
}
HANG_SECONDS = 5
VIA = b"""{"a.png9": {"filename": "a.png", "regions": [{"region_attributes": {"class": {"a": true}},
"shape_attributes": {"name": "polygon", "all_points_x": [0, 9, 0], "all_points_y": [0, 0, 9]}}]}}"""
LABELBOX = b"""{"data_row": {"id": "r", "external_id": "a.png"},
"media_attributes": {"width": 9, "height": 9},
"projects": {"p": {"labels": [{"label_details": {"created_by": "a"}, "annotations": {"objects": [
{"name": "a", "point": {"x": 1, "y": 2}, "classifications": [{"name": "b", "radio_answer": {"name": "c"}}]}
]}}]}}}"""

TOKEN = re.compile(rb'"[^"]*"|-?[\d.]+|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*/>|\w+')
WORDS = (
    b'null true [] {} "" [[]] [null] 0 -1 1 3 0.5 1e308 1e-320 99999999999 999999 NaN "NaN" "-1" "1e30" "0" '
    b'"x" "\\ud800" "\\u0000" "../.." , ; " < & \xff \0'
).split()
VALUES = (None, "", "x", "{}", b"", b"\0\0\0\1", [], [None], np.float32([]), np.float32([np.nan, 1e30, 3]))


@cache
def seeds():
    # Long outlines would draw nearly every mutation to a coordinate.
    short = EVERYTHING.mapped(lambda shapes: shapes.where(lambda shape: shape.type != "ellipse"))
    whole = {"aperio": EVERYTHING, "label-studio": EVERYTHING, "cvat": EVERYTHING, "mot": MOVING}
    files = {name: dumps(whole.get(name, short), name)[0] for name in formats.FORMATS}
    with collect_warnings(), tempfile.TemporaryDirectory() as name:
        folder, project = Path(name), dump_project(PROJECT, PurePosixPath("/work"))
        (folder / "a.png").write_bytes(b"pixels")
        work = Annotation("a.png", short.all_shapes().where(lambda shape: shape.label in ("car", "person")))
        plain = Project("p", short.labels, (PHOTO.but(path="a.png"),), (work,))
        write_backup(hosted(plain), folder, folder / "backup.zip")
        formats.write(Gold.of(MOVING.sheets()), folder / "mot.zip", "mot")
        formats.write(short, folder / "mask.tif", "instance-mask")
        return files | {
            "tiff-mask": (folder / "mask.tif").read_bytes(),
            "imagej": roifile.ImagejRoi.frompoints([[1.5, 2], [9, 2], [5, 8]], name="cell").tobytes(),
            "dota": b"gsd:0.5\n20 20 80 20 80 70 20 70 ship 0\n5 0 10 5 5 10 0 5 car 1\n",
            "via": VIA,
            "labelbox": LABELBOX,
            "table": 'title\nroi;depth\n"A";1,25 mm\nB;1.200,5 µm\n'.encode(),
            "number": b"Breslow depth of MEL_21: 1,25 mm",
            "answer-json": b'{"counts": [1, 2.5, {"a": null}], "roi": "A"}',
            "task-file": TaskFile(1, "fix", "cvat", images=("a",), flaws={"missed": 1}).text().encode(),
            "qpdata": project["data/1/data.qpdata"],
            "qupath-project": zipped(project),
            "cvat-backup": (folder / "backup.zip").read_bytes(),
            "data-set": (folder / "mot.zip").read_bytes(),
        }


def pick(choices, rng):
    return choices[rng.integers(len(choices))]


def mutated(data, rng):
    """Mostly a file that is sound in its outer layers, so that the inner ones are reached."""
    if rng.random() < 0.1 or data.startswith((b"\x89PNG", b"II*", b"Iout")):
        return with_bytes_changed(data, rng)
    if data.startswith(b"PK"):
        return with_member_changed(data, rng)
    return (with_objects_changed if data.startswith(java.MAGIC) else with_tokens_changed)(data, rng)


def with_bytes_changed(data, rng):
    at, count = int(rng.integers(len(data) + 1)), pick([1, 1, 1, 2, 4], rng)
    return data[:at] + pick([rng.bytes(count), b"\0" * count, b"\xff" * count, b""], rng) + data[at + count :]


def with_tokens_changed(data, rng):
    for _ in range(rng.integers(1, 4)):
        tokens = [TOKEN.search(data, int(rng.integers(len(data) + 1))) for _ in range(2)]
        start, stop = tokens[0].span() if tokens[0] else (len(data) // 2, len(data))
        choices = [pick(WORDS, rng)] * 4 + [b"", tokens[1][0] if tokens[1] else rng.bytes(2)]
        data = data[:start] + pick(choices, rng) + data[stop:]
    return data


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def with_member_changed(data, rng):
    files = members(data)
    name = pick([name for name in files if not name.lower().endswith((".jpg", ".mp4"))], rng)
    content = files.pop(name)
    return zipped(files if rng.random() < 0.03 else files | {name: mutated(content, rng)})


def with_objects_changed(data, rng):
    values = java.loads(data)
    slots, waiting, seen = [], [values], set()
    while waiting:
        holder = waiting.pop()
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            slots.append((holder, key))
            if isinstance(value, java.Instance | list) and id(value) not in seen:
                seen.add(id(value))
                waiting += [value] if isinstance(value, list) else [value.fields, value.items]
    (holder, key), (other, its) = pick(slots, rng), pick(slots, rng)
    numbers = {float: (np.nan, np.inf, -1e30, 0.0), int: (-1, 0, 2**31 - 1), bool: (True, False)}
    holder[key] = pick(numbers.get(type(holder[key]), (pick(VALUES, rng), other[its])), rng)
    with suppress(Exception):  # our writer cannot write every graph
        return java.dumps(values)
    return with_bytes_changed(data, rng)


def attempt(target, data, folder, rng):
    path = folder / ("a.qpdata" if target == "qpdata" else "a.txt")
    path.write_bytes(data)
    match target:
        case "table":
            rows = answers.read_table(data, "a.csv", ["roi", "depth"])
            assert np.isfinite([row.number("depth", "mm") for row in rows]).all()
        case "number":
            assert np.isfinite(answers.read_number(data, "a.txt", "mm"))
        case "answer-json":
            answers.read_json(data, "a.json")
        case "task-file":
            assert TaskFile.read(path).text()
        case _:
            check_sound(formats.read(path, [Item("a.png", 200, 100)] if target == "yolo" else ()), rng)


def check_sound(gold, rng):
    shapes = gold.all_shapes()
    assert np.isfinite(shapely.get_coordinates(shapes.geometry)).all()
    assert shapely.is_valid(shapes.where(lambda one: one.geometry.area and not one.outside).geometry).all()
    if all(item.frames < 100 for item in gold.items) and all((one.frame or 0) < 100 for one in shapes):
        with suppress(InputError):
            formats.dumps(gold, pick(list(formats.FORMATS), rng))


def is_read(target, data, folder, rng):
    """Whether a file is read or refused. Any other outcome is raised."""
    try:
        with collect_warnings():
            attempt(target, data, folder, rng)
    except InputError:
        return False
    return True


class Hang(BaseException):
    pass


def hang(*_):
    raise Hang


def run(family, seconds):
    shared, rng = Path(__file__).parents[4] / "shared", np.random.default_rng()
    starts = {target: [seeds()[target]] for target in FAMILIES[family]}
    for target in starts.keys() & REAL:
        real = (path.read_bytes() for path in shared.glob(REAL[target]))
        starts[target] += [data for data in real if len(data) < (32_000 if data[:2] == b"PK" else 12_000)]
    outcomes, failures = {target: [] for target in starts}, set()
    deadline, before = time.monotonic() + seconds, time.process_time()
    signal.signal(signal.SIGPROF, hang)
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < deadline:
            target = pick(list(starts), rng)
            data = mutated(pick([starts[target][0], pick(starts[target], rng)], rng), rng)
            signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
            try:
                outcomes[target].append(is_read(target, data, Path(folder), rng))
            except (Exception, Hang) as error:
                if (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in failures:
                    failures.add(place)
                    Path(f"failure-{target}-{len(failures)}").write_bytes(data)
                    print(f"failure-{target}-{len(failures)}", traceback.format_exc(limit=-4), flush=True)
            signal.setitimer(signal.ITIMER_PROF, 0)
    counts = ", ".join(f"{target} {len(all):,} ({sum(all):,} read)" for target, all in outcomes.items())
    print(f"{family}: {len(failures)} failures in {time.process_time() - before:.0f} CPU seconds: {counts}")
    return len(failures)


if __name__ == "__main__":
    sys.exit(sum(run(family, float(sys.argv[1])) for family in sys.argv[2:] or FAMILIES) > 0)

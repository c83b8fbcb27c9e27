"""A file over each stated limit, read in a fresh process that may address 1 GB: how soon it is refused.

    python benchmarks/limits.py [WORD]

WORD picks the limits whose names hold it. Figures are the whole process's, start-up included. The floor is
the refusal of an empty file, and the goal 5 CPU seconds.
"""

import base64
import gzip
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from goldseed.gold.formats.core import limits
from goldseed.gold.formats.qupath import java
from goldseed.gold.formats.qupath.objects import ImageData, PathObject, Roi
from goldseed.gold.formats.qupath.qpdata_writing import dump_qpdata

CAP, GOAL_SECONDS = 1 << 30, 5
MANY = 3 * limits.VERTICES
ANSWER = """
import sys, pathlib
from goldseed.gold import InputError
from goldseed.gold.formats import answers
path = pathlib.Path(sys.argv[1])
try:
    if path.suffix == ".csv":
        answers.read_table(path.read_bytes(), path.name, ["n"])
    else:
        answers.read_json(path.read_bytes(), path.name)
except InputError as error:
    sys.exit(str(error))
"""


def zipped(files: dict[str, bytes], packing: int = zipfile.ZIP_DEFLATED) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", packing, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def ring(points: np.ndarray) -> str:
    return json.dumps({"type": "Polygon", "coordinates": [np.round(points, 2).tolist()]})


def crowded(file: str) -> str:
    """JSON with far too many vertices in place of the word."""
    return file.replace('"vertices"', f"[{'[1.5,2.5],' * MANY}[1,2]]")


def scribble(count: int) -> np.ndarray:
    return np.random.default_rng(0).uniform(0, 999, (count, 2))


def figure_of_eight(count: int) -> np.ndarray:
    steps = np.linspace(0, 2 * np.pi, count, endpoint=False) + 0.1
    return 1e6 * np.c_[np.cos(steps), np.sin(2 * steps)]


def coco(segmentation: object) -> str:
    annotation = {"image_id": 1, "category_id": 1, "segmentation": segmentation}
    return json.dumps({"images": [{"id": 1}], "annotations": [annotation]})


def png(pixels: np.ndarray) -> bytes:
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


def labelme(**shape: object) -> str:
    return json.dumps({"imagePath": "a.png", "shapes": [shape]})


def painted(pixels: np.ndarray) -> str:
    return labelme(shape_type="mask", points=[[0, 0], [1, 1]], mask=base64.b64encode(png(pixels)).decode())


def label_studio(**value: object) -> str:
    result = {"original_width": 9, "original_height": 9, "value": value}
    return json.dumps([{"data": {"image": "a.png"}, "annotations": [{"result": [result]}]}])


def qpdata(points: np.ndarray) -> bytes:
    return dump_qpdata(ImageData(objects=(PathObject("annotation", "1", Roi("Polygon", points)),)), "a")


def backup(annotations: bytes) -> bytes:
    head = {"version": "1.0", "name": "a", "labels": []}
    task = head | {"data": {}, "jobs": [{"start_frame": 0, "stop_frame": 0}]}
    files = {"project.json": json.dumps(head).encode(), "task_0/task.json": json.dumps(task).encode()}
    return zipped(files | {"task_0/data/a.png": b"", "task_0/annotations.json": annotations})


def nested_list(depth: int) -> list[object]:
    return [nested_list(depth - 1)] if depth else []


# Each is a file's name, words of the refusal, and the content or else the size of a blank file.
CASES = {
    "empty.json": ("empty", lambda: ""),
    "bytes.json": ("bytes in a file", lambda: limits.FILE_BYTES + 1),
    "bytes.qpdata": ("bytes in a file", lambda: limits.QUPATH_BYTES + 1),
    "expansion.json.gz": ("bytes unpacked", lambda: gzip.compress(bytes(64 << 20)) * 64),
    "expansion.zip": ("bytes unpacked", lambda: zipped({f"{n}.json": bytes(16 << 20) for n in range(8)})),
    "expansion-backup.zip": ("bytes unpacked", lambda: backup(bytes(128 << 20))),
    "members.zip": ("files in an archive", lambda: zipped(dict.fromkeys(map(str, range(250_000)), b""), 0)),
    "nesting.json": ("nested too deeply", lambda: "[" * 10**7),
    "nesting.xml": ("nesting", lambda: "<ASAP_Annotations>" + "<a>" * 500_000),
    "nesting.qpdata": ("nest more than", lambda: java.dumps([nested_list(java.MAX_DEPTH + 1)])),
    "entities.xml": ("entities", lambda: '<!DOCTYPE a [<!ENTITY e "x">]><ASAP_Annotations a="&e;"/>'),
    "vertices.geojson": ("vertices", lambda: crowded('{"type": "LineString", "coordinates": "vertices"}')),
    "vertices-coco.json": ("vertices", lambda: crowded(coco("vertices"))),
    "vertices-labelme.json": ("vertices", lambda: crowded(labelme(points="vertices"))),
    "vertices-label-studio.json": ("vertices", lambda: crowded(label_studio(points="vertices"))),
    "vertices-asap.xml": ("vertices", lambda: "<ASAP_Annotations>" + '<Coordinate X="1" Y="2"/>' * MANY),
    "vertices-cvat.xml": (
        "over the limit",
        lambda: f'<annotations><image name="a"><polygon points="{"1,2;" * MANY}"/></image></annotations>',
    ),
    "vertices-yolo.txt": ("vertices", lambda: "0" + " 0.5 0.25" * MANY),
    "vertices.qpdata": ("vertices", lambda: qpdata(figure_of_eight(MANY))),
    "repair.geojson": ("needs repair", lambda: ring(figure_of_eight(limits.TANGLED_VERTICES * 2))),
    "winding.geojson": ("its own diagonal", lambda: ring(scribble(500_000))),
    "crossings.geojson": ("over the limit", lambda: ring(scribble(4900))),
    "crossings.qpdata": ("over the limit", lambda: qpdata(scribble(4900))),
    "crossings-in-all.geojson": ("cross themselves", lambda: f"[{','.join([ring(scribble(40))] * 2000)}]"),
    "overruns.geojson": ("run over one another", lambda: ring(np.tile([[0, 0], [9, 9]], (2000, 1)))),
    "pixels-coco.json": ("pixels", lambda: coco({"size": [50_000] * 2, "counts": [0, 1, 50_000**2 - 2, 1]})),
    "pixels-labelme.json": ("pixels", lambda: painted(np.zeros((9000, 9000), bool))),
    "pixels-classes.zip": (
        "pixels",
        lambda: zipped(
            {"labelmap.txt": b"a:9,0,0::", "SegmentationClass/a.png": png(np.eye(9000, dtype=bool))}
        ),
    ),
    "stretches-coco.json": ("stretches", lambda: coco({"size": [1400] * 2, "counts": [1] * 1400**2})),
    "stretches-packed.json": (
        "stretches",
        lambda: coco({"size": [5000] * 2, "counts": "111".ljust(5000**2, "0")}),
    ),
    "stretches-labelme.json": ("stretches", lambda: painted(np.tile([True, False], (8000, 4000)))),
    "brush.json": ("pairs of numbers", lambda: label_studio(rle=[1] * MANY)),
    "frames.txt": ("frames", lambda: "99999999,1,0,0,10,10"),
    "coordinate.geojson": ("coordinate", lambda: ring(np.array([[0, 0], [1e12, 0], [0, 1]]))),
    "answer-bytes.json": ("bytes in an answer", lambda: 4 * limits.ANSWER_BYTES),
    "answer-nesting.json": ("nesting", lambda: "[" * 65 + "]" * 65),
    "answer-lines.csv": ("lines", lambda: "n\n" + "1\n" * 15_000_000),
    "answer-cells.csv": ("cells", lambda: "n\n" + "1," * 15_000_000),
}


def make(path: Path) -> None:
    content = CASES[path.name][1]()
    with path.open("wb") as stream:
        if isinstance(content, int):
            stream.truncate(content)
        else:
            stream.write(content.encode() if isinstance(content, str) else content)


def refusal(path: Path) -> tuple[str, float]:
    """What a capped process says of a file, and its CPU seconds."""
    arguments = ["-c", ANSWER] if path.name.startswith("answer") else ["-m", "goldseed.cli", "inspect"]
    with subprocess.Popen(
        [sys.executable, *arguments, path.name],
        cwd=path.parent,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    ) as process:
        said, usage = process.stderr.read(), os.wait4(process.pid, 0)[2]
    return said.replace(path.name, ""), usage.ru_utime + usage.ru_stime


def main() -> None:
    word, missed = "".join(sys.argv[1:]), 0
    with tempfile.TemporaryDirectory() as folder:
        Image.new("L", (9, 9)).save(Path(folder, "vertices-yolo.png"))
        for name in (name for name in CASES if word in name):
            make(path := Path(folder, name))
            said, seconds = refusal(path)
            path.unlink()
            met = CASES[name][0] in said and "Traceback" not in said and seconds < GOAL_SECONDS
            missed += not met
            print(f"{name:27} {seconds:5.1f} s  {'refused' if met else 'MISSED: ' + said[-200:]}", flush=True)
    print(f"{missed} missed the goal of a clear refusal within {GOAL_SECONDS} s")


if __name__ == "__main__":
    main()

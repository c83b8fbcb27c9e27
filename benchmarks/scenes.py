"""CPU time for the gold and the pictures of the twenty image tasks, beside that of recoding the files."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from goldseed.gold.source import Source
from goldseed.synth import scenes

Scene = Callable[[np.random.Generator, Sequence[str]], Source]
streets = partial(scenes.streets, size=(960, 640))

TASKS: list[tuple[Scene, int, str]] = [
    (scenes.edge_traffic, 10, "jpg"),
    (scenes.lake, 1, "png"),
    (scenes.bottle, 1, "jpg"),
    (scenes.documents, 2, "png"),
    (scenes.figures, 8, "jpg"),
    (partial(streets, counts={"bus": 8, "truck": 6, "car": 12}, most=4), 8, "jpg"),
    (scenes.passers_by, 6, "jpg"),
    (scenes.cells, 1, "png"),
    (scenes.packed_shelf, 1, "jpg"),
    (scenes.street_surfaces, 1, "png"),
    (partial(streets, counts={"car": 20, "bus": 7, "person": 20, "bicycle": 8}, most=5), 12, "jpg"),
    (scenes.highway, 1, "jpg"),
    (scenes.camera_traps, 15, "jpg"),
    (scenes.leaves, 1, "jpg"),
    (partial(streets, counts={"car": 12}, most=3, clear=12), 4, "jpg"),
    (scenes.metal_parts, 2, "png"),
    (scenes.crowd, 1, "jpg"),
    (scenes.stadium, 1, "jpg"),
    (scenes.organs, 6, "png"),
    (scenes.city_blocks, 8, "jpg"),
]


def measure(scene: Scene, names: Sequence[str], folder: Path) -> list[float]:
    """Seconds for the gold, for the files, and for reading and encoding those files again."""
    times = [time.process_time()]
    source = scene(np.random.default_rng(0), names)
    times.append(time.process_time())
    for name in names:
        source.media[name].save(folder / name)
    times.append(time.process_time())
    for name in names:
        with Image.open(folder / name) as picture:
            picture.save(folder / f"again-{name}")
    return np.diff([*times, time.process_time()]).tolist()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = {
            f"img-T{number:02}": measure(scene, [f"{n}.{ending}" for n in range(pictures)], Path(folder))
            for number, (scene, pictures, ending) in enumerate(TASKS, 1)
        }
    print(f"{'CPU seconds':12}{'gold':>8}{'files':>8}{'recoding':>10}")
    for name, (gold, files, floor) in {**rows, "all": np.sum(list(rows.values()), axis=0)}.items():
        print(f"{name:12}{gold:8.2f}{files:8.2f}{floor:10.2f}")


if __name__ == "__main__":
    main()

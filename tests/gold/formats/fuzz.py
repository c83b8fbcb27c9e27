"""A mutation fuzzer. For a longer run: python -m tests.gold.formats.fuzz SECONDS_FOR_EACH_FORMAT"""

import re
import sys
import time
from functools import cache

import numpy as np
import shapely

from goldseed.gold import InputError, formats
from goldseed.gold.errors import collect_warnings
from goldseed.gold.formats import answers
from tests.gold.formats.examples import EVERYTHING, MOVING, PHOTO, dumps

TOKEN = re.compile(rb'"[^"]*"|-?[\d.]+|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*/>|\w+')
WORDS = (
    b'null true [] {} "" [[]] [null] 0 -1 1 3 0.5 1e308 1e-320 99999999999 NaN "NaN" "-1" "1e30" "0" "x" '
    b'"\\ud800" "../.." , ; " < & \xff \0'
).split()


@cache
def seeds():
    files = {name: dumps(MOVING if name == "mot" else EVERYTHING, name)[0] for name in formats.FORMATS}
    # Long outlines would draw nearly every mutation to a coordinate.
    short = EVERYTHING.mapped(lambda shapes: shapes.where(lambda shape: shape.type != "ellipse"))
    files |= {
        name: dumps(short, name)[0] for name in ("geojson", "qupath", "asap", "labelme", "coco", "yolo")
    }
    return files | {"answers": 'title\nroi;depth\n"A";1,25 mm\nB;1.200,5 µm\n'.encode()}


def mutated(data, rng):
    for _ in range(rng.integers(1, 4)):
        tokens = [TOKEN.search(data, int(rng.integers(len(data) + 1))) for _ in range(2)]
        start, stop = tokens[0].span() if tokens[0] else (len(data) // 2, len(data))
        choices = [WORDS[rng.integers(len(WORDS))]] * 4 + [b"", tokens[1][0] if tokens[1] else rng.bytes(2)]
        data = data[:start] + choices[rng.integers(len(choices))] + data[stop:]
    return data


def attempt(name, data, rng):
    if name == "answers":
        rows = answers.read_table(data, "a.csv", ["roi", "depth"])
        assert np.isfinite([row.number("depth", "mm") for row in rows]).all()
        return
    gold = formats.loads(data, "a.txt", [PHOTO] if name == "yolo" else ())
    geometry = gold.all_shapes().where(lambda shape: shape.geometry.area and not shape.outside).geometry
    assert shapely.is_valid(geometry).all()
    assert np.isfinite(shapely.get_coordinates(gold.all_shapes().geometry)).all()
    if all(item.frames < 100 for item in gold.items) and all((s.frame or 0) < 100 for s in gold.all_shapes()):
        formats.dumps(gold, rng.choice(list(formats.FORMATS)))


def fuzz(name, rng, rounds, seed=None):
    """How many mutants were read, and how many refused. Any other outcome is raised."""
    refused = 0
    for _ in range(rounds):
        data = mutated(seed or seeds()[name], rng)
        try:
            with collect_warnings():
                attempt(name, data, rng)
        except InputError:
            refused += 1
        except Exception as error:
            error.add_note(f"from {data!r}")
            raise
    return rounds - refused, refused


if __name__ == "__main__":
    for name in seeds():
        rng, deadline, rounds = np.random.default_rng(), time.process_time() + float(sys.argv[1]), 0
        while time.process_time() < deadline:
            rounds += sum(fuzz(name, rng, 100))
        print(f"{name}: {rounds:,} mutants, no crash")

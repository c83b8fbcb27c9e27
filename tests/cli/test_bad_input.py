"""Each mistake gives one message that names it, the right status, and no change."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from goldseed.cli.app import app
from goldseed.gold import Gold, Item, Shape, formats

NEW = "new other --kind fix --platform asap --images data/images --gold"


def refused(seed, line, pattern, status=2):
    def tree():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = tree()
    errors = [one for one in seed(line, status=status).stderr.splitlines() if one.startswith("error:")]
    assert len(errors) == 1
    assert re.search(pattern, errors[0]), errors[0]
    assert tree() == before


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        (
            "new other --kind fix --platform asap --images lost.svs --gold data/gold",
            r"lost\.svs: there is no such",
        ),
        (f"{NEW} lost.xml", r"lost\.xml"),
        (f"{NEW} cut.xml", r"cut\.xml, line \d+"),
        (f"{NEW} far.xml", r"far\.xml, shape 1 \(cell\): .* outside field 0\.jpg, which is 640 by 480"),
        (f"{NEW} other.json", r"none of the given images \(field 0\.jpg.*has shapes for renamed\.jpg"),
        (f"{NEW} data/gold --label sell=cell", "unknown label 'sell'. Choose from: cell, debris"),
        (f"{NEW} data/gold --guide lost.md", r"lost\.md"),
        (f"{NEW} data/gold --kind mend", "Choose from: draw, fix"),
        (f"{NEW} data/gold --platform gimp", "Choose from: qupath, asap"),
        (f"{NEW} data/gold --like qa-T04", "--kind with --platform, or else --like"),
        (f"{NEW} data/gold".replace("other", "MINE"), "exists already"),
        (f"{NEW} data/gold".replace("other", "../up"), "cannot name a task"),
        (f"{NEW} data/gold".replace("other", "qa-T04"), "built-in"),
        ("new other --like qa-T04 --images data/images --gold data/gold", "cannot be bound"),
        ("asap --task mien", "unknown task 'mien'.*mine"),
        ("grade --task qa-T99", "unknown task 'qa-T99'"),
        ("labelme --task mine", "not a task for labelme. Use `seed asap`"),
        ("build", "--task or --all"),
        ("convert cut.xml cut.xml --to coco", "overwrite the input"),
    ],
)
def test_mistakes_on_the_command_line(seed, mine, line, pattern):
    far = Gold.of([(Item("field 0.jpg"), [Shape.box((900, 10, 990, 90), "cell")])])
    Path("far.xml").write_bytes(whole := formats.dumps(far, "asap"))
    Path("cut.xml").write_bytes(whole[:300])
    other = Gold.of([(Item("renamed.jpg", 640, 480), [Shape.box((10, 10, 90, 90), "cell")])])
    formats.write(other, "other.json", "coco")
    refused(seed, line, pattern)


def test_an_own_task_asked_for_in_another_folder(seed):
    refused(seed, "grade --task mine", "there is no folder tasks.*where you ran `seed new`")


@pytest.mark.parametrize(
    ("old", "new", "pattern"),
    [
        ("pass_iou = 0.7", "pass_iou = 0,7", "not valid TOML.*line"),
        ("pass_iou = 0.7", "pass_iou = 7.0", "thresholds.pass_iou"),
        ("pass_iou = 0.7", "pass_iou = 0.95", "must rise"),
        ("pass_iou", "pas_iou", "pas_iou.*The keys there are: pass_iou"),
        ("# flaws = 3", "flaws = 0", "1 or more"),
        ("# flaws = 3", "flaws = { loose = 1 }", "room for 0 loose flaws"),
        ("# flaws = 3", "flaws = { shiftd = 1 }", "unknown flaw 'shiftd'.*shifted"),
        ("version = 1", "version = 2", "Upgrade"),
    ],
)
def test_mistakes_in_the_task_file(seed, mine, old, new, pattern):
    file = Path("tasks/mine/task.toml")
    file.write_text(file.read_text().replace(old, new))
    refused(seed, "asap --task mine", rf"task\.toml.*{pattern}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_task_file_saved_on_windows(seed, mine, encoding):
    file = Path("tasks/mine/task.toml")
    file.write_text(file.read_text().replace("/", "\\\\"), encoding, newline="\r\n")
    assert seed.json("build --task mine")[0]["flaws"] == 3


def test_gold_that_is_still_in_dispute(seed, mine):
    shapes = [Shape.box((10, 10, 90, 90), "cell", attributes={"disputed": "class"})]
    formats.write(Gold.of([(Item("field 0.jpg"), shapes)]), "consensus.geojson", "geojson")
    refused(seed, f"{NEW} consensus.geojson", "consensus.geojson still has shapes marked disputed")


def test_an_image_that_has_gone_since(seed, mine):
    Path("data/images").rename("data/moved")
    refused(seed, "asap --task mine", "data/images: there is no such image")


def test_json_is_one_document_even_for_an_error(seed):
    assert "lost.xml" in seed.json("inspect lost.xml", status=2)["error"]


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "goldseed.cli", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in run.stderr.splitlines()}
    assert "typer" in imported and "label-studio" in run.stdout
    assert not imported & {"numpy", "napari", "shapely", "cvat_sdk", "label_studio_sdk", "labelbox"}


def test_a_label_that_the_terminal_cannot_show_is_escaped(seed):
    Path("boxes.csv").write_text("label,x,y\n猫,1,2\n", "utf-8")
    result = CliRunner(charset="cp1252").invoke(app, ["inspect", "boxes.csv"])
    assert (result.exit_code, "\\u732b" in result.stdout) == (0, True)

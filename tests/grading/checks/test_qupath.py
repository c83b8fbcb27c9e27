import pytest

from goldseed.gold.errors import InputError
from goldseed.gold.items import Item
from goldseed.gold.shapes import Shape
from goldseed.gold.state import Project, State
from goldseed.grading.check import Evidence, NotChecked
from goldseed.grading.checks.qupath import ClassesExported, NoScripts

TILES = [Shape.point(0, 0, "Tumor", id="a", name="Tile 01"), Shape.point(0, 0, id="b", name="Tile 02")]
STATE = State((Project("p", items=(Item("s"),)),)).with_work({"s": TILES})


def credit(table):
    evidence = Evidence(STATE.with_files({"t.csv": table.encode()}), STATE, None)
    return ClassesExported(name="n", weight=1, file="t.csv").measure(evidence).credit


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Image\tObject ID\tName\tClassification\ns\tb\t\t\ns\ta\tTumor\tTumor\n", 1),
        ("Name;Classification\nTile 01;Tumor\nTile 02\n", 1),
        ("Name,Classification\nTile 01,Stroma\nTile 02,\n", 0.5),
        ("Name,Classification\nTile 01,Tumor\nTile 01,Tumor\n", 0.5),
        ("Name,Classification\nTile 01,Tumor\nTile 01,Stroma\nTile 02,\nTile 02,Stroma\n", 0.5),
    ],
)
def test_a_table_agrees_row_for_row(table, expected):
    assert credit(table) == expected


@pytest.mark.parametrize("table", ["", "Name,Area\nTile 01,4", "Classification\nTumor"])
def test_a_table_without_the_columns_says_which(table):
    with pytest.raises(InputError, match="Classification, and Object ID or Name"):
        credit(table)


def test_only_a_saved_script_shows_anything():
    check, evidence = NoScripts(name="n", weight=0), Evidence(STATE, STATE, None)
    assert not check.measure(Evidence(check.near_miss(evidence, None), STATE, None)).met
    with pytest.raises(NotChecked):
        check.measure(evidence)

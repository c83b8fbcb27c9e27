import shutil

import pytest

from goldseed.gold import formats
from goldseed.gold.errors import InputError, collect_warnings
from goldseed.gold.files import write_atomic
from goldseed.gold.formats.qupath.project import dump_project
from goldseed.gold.formats.qupath.tables import annotation_table, read_table
from goldseed.gold.shapes import Shapes
from goldseed.seeders.compare import shape_difference
from tests.gold.qupath.samples import ANNOTATIONS, ITEM, PROJECT


def written(root, project=PROJECT):
    for name, data in dump_project(project, root).items():
        write_atomic(root / "input/project" / name, data)
    return root / "input/project"


@pytest.mark.parametrize(
    ("part", "format"),
    [("", "qupath-project"), ("project.qpproj", "qupath-project"), ("data/1/data.qpdata", "qpdata")],
)
def test_a_project_or_a_part_of_it_is_gold_in_the_frame_of_the_whole_slide(tmp_path, part, format):
    item = ITEM.but(origin=(500, 300))
    path = written(tmp_path, PROJECT.but(items=(item,))) / part
    with collect_warnings() as warnings:
        gold = formats.read(path, [item.but(name="other.svs"), item])
    shapes = gold.shapes[ITEM.name]
    assert (formats.detect(path), gold.items, gold.labels[0]) == (format, (item,), PROJECT.labels[0])
    assert not shape_difference(ANNOTATIONS, shapes.take(range(len(ANNOTATIONS))), 0.001)
    kinds = [shape.attributes["objectType"] for shape in list(shapes)[len(ANNOTATIONS) :]]
    assert kinds == ["detection", "tile", "cell", "tmaCore", "tmaCore"]
    assert "without their nuclei" in warnings[0]


@pytest.mark.parametrize("name", ["ki67", "tma", "mif"])
def test_a_qpdata_file_reads_as_the_geojson_that_qupath_exported_from_it(shared, name):
    with collect_warnings():
        saved, exported = (
            Shapes(
                sorted(
                    formats.read(shared / f"platforms/qupath/v0.7.0/{name}{ending}").all_shapes(),
                    key=lambda one: one.id,
                )
            )
            for ending in (".qpdata", ".geojson")
        )
    assert not shape_difference(saved.but(attributes={}), exported, 0.02)
    assert [one.attributes.keys() for one in saved] == [one.attributes.keys() for one in exported]


def test_the_slides_of_a_moved_project_are_found(shared, tmp_path):
    folder = written(tmp_path / "old")
    (folder / "slides").mkdir()
    shutil.copy(shared / "samples/slides/histolab/CMU-1-Small-Region.svs", folder / "slides" / ITEM.name)
    with collect_warnings():
        [item] = formats.read(folder.rename(tmp_path / "new")).items
    assert (item.name, item.width, item.mpp) == (ITEM.name, 2220, 0.499)


def test_damaged_gold_is_an_error_that_names_the_file(tmp_path):
    folder = written(tmp_path)
    (folder / "data/1/data.qpdata").write_text("{}")
    with pytest.raises(InputError, match=r"data/1/data\.qpdata: not a whole"):
        formats.read(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("separator", "\t,;")
def test_tables_are_read_however_they_are_separated(separator, encoding):
    text = "Name|Area µm^2\r\nTile 1|4\r\n\r\nshort\r\n".replace("|", separator)
    assert read_table(text.encode(encoding), "t") == [{"Name": "Tile 1", "Area µm^2": "4"}, {"Name": "short"}]


def test_the_table_of_annotations_reads_back():
    rows = read_table(annotation_table(PROJECT), "t")
    assert [(row["Object ID"], row["Classification"]) for row in rows] == [
        (one.id, one.label) for one in ANNOTATIONS
    ]

import lxml.html
import pytest
from PIL import Image

from goldseed.gold import Gold, InputError, Item, Shape, formats
from goldseed.gold.errors import collect_warnings
from goldseed.workflows.comparing import compare

BOX = Shape.box((10, 10, 60, 60), "<b>tumor</b>")


def written(path, format, shapes, image="photo.png"):
    formats.write(Gold.of([(Item(image, 200, 100), shapes)]), path, format)
    return path


@pytest.fixture
def files(tmp_path):
    second = written(tmp_path / "b.xml", "asap", [BOX, Shape.point(150, 50, "cell")])
    return [written(tmp_path / "a.geojson", "geojson", [BOX]), second]


def test_files_in_different_formats_give_a_report_with_pictures(files, tmp_path):
    Image.new("RGB", (200, 100), "pink").save(tmp_path / "photo.png")
    done = compare(files, tmp_path / "out", images=[tmp_path / "photo.png"])
    page = lxml.html.parse(done.report)
    assert page.xpath("//td[1]/text()") == ["<b>tumor</b>", "cell"]
    assert len(page.xpath("//figure//image")) == len(page.xpath("//figure//path")) == 1
    assert [shape.attributes for shape in formats.read(done.consensus).all_shapes()] == [
        {},
        {"disputed": "presence"},
    ]


def test_a_settled_consensus_is_kept_unless_it_is_to_be_replaced(files, tmp_path):
    consensus = compare(files, tmp_path).consensus
    with collect_warnings() as notes:
        compare(files, tmp_path)
    assert not notes
    settled = written(consensus, "geojson", [BOX]).read_bytes()
    with collect_warnings() as notes:
        compare(files, tmp_path)
    assert consensus.read_bytes() == settled and "--replace" in notes[0]
    assert len(formats.read(compare(files, tmp_path, replace=True).consensus).all_shapes()) == 2


def test_what_cannot_be_compared(files, tmp_path):
    other = written(tmp_path / "c.geojson", "geojson", [BOX], image="other.png")
    for paths, words in ((files[:1], "two curators"), ([files[0], other], "no image in common")):
        with pytest.raises(InputError, match=words):
            compare(paths, tmp_path / "out")
    assert not (tmp_path / "out").exists()

"""Our JSON, held against what the SDK's own builders make."""

import labelbox as lb
import labelbox.types as lt
import pytest
import shapely
from labelbox.data.serialization import NDJsonConverter

from goldseed.fixtures.tasks.qa.t05 import DEFECTS
from goldseed.gold import InputError, Label, Shape, Shapes, ShapeType
from goldseed.gold.labels import Attribute
from goldseed.gold.state import Annotation
from goldseed.seeders.labelbox import ontologies, wire

LABELS = (
    Label(
        "scratch", type=ShapeType.BOX, attributes=(Attribute("severity", "radio"), Attribute("note", "text"))
    ),
    Label("dent", type=ShapeType.POLYGON),
    Label("pit"),
)


def lines(*shapes):
    return wire.lines_of([Annotation("a.png", Shapes(shapes))], LABELS, {"a.png": "key"})


def without(value, *keys):
    if isinstance(value, dict):
        return {key: without(one, *keys) for key, one in value.items() if key not in keys and one != []}
    return [without(one, *keys) for one in value] if isinstance(value, list) else value


def test_our_lines_are_the_sdks():
    ring = [(1.5, 2), (30, 4), (20, 25.25)]
    dent = Shape.polygon(ring, "dent")
    ours = [
        *lines(Shape.box((10, 20.5, 40, 30), "scratch", attributes={"severity": "major", "note": "é"})),
        *lines(dent),
        *lines(Shape.point(3, 4.5, "pit")),
        *lines(),
    ]
    nested = [
        lt.ClassificationAnnotation(
            name="severity", value=lt.Radio(answer=lt.ClassificationAnswer(name="major"))
        ),
        lt.ClassificationAnnotation(name="note", value=lt.Text(answer="é")),
    ]
    box = lt.Rectangle(start=lt.Point(x=10, y=20.5), end=lt.Point(x=40, y=30))
    nothing = lt.Checklist(answer=[lt.ClassificationAnswer(name="nothing to mark")])
    annotations = [
        lt.ObjectAnnotation(name="scratch", value=box, classifications=nested),
        lt.ObjectAnnotation(name="dent", value=lt.Polygon.from_shapely(dent.geometry)),
        lt.ObjectAnnotation(name="pit (point)", value=lt.Point(x=3, y=4.5)),
        lt.ClassificationAnnotation(name="empty image", value=nothing),
    ]
    labels = [lt.Label(data={"global_key": "key"}, annotations=[one]) for one in annotations]
    assert without(ours, "uuid") == without(list(NDJsonConverter.serialize(labels)), "uuid")


def test_our_ontology_is_the_sdks():
    def question(type, name, *options):
        return lb.Classification(
            class_type=type, name=name, options=[lb.Option(value=one) for one in options]
        )

    severity = question(lb.Classification.Type.RADIO, "severity", "minor", "major")
    built = lb.OntologyBuilder(
        [
            lb.Tool(lb.Tool.Type.BBOX, "scratch", classifications=[severity]),
            lb.Tool(lb.Tool.Type.POLYGON, "dent"),
        ],
        [question(lb.Classification.Type.CHECKLIST, "lighting", "glare", "shadow", "ok")],
    ).asdict()
    unset = ("color", "attributes")
    assert without(ontologies.to_wire(DEFECTS), *unset) == without(built, *unset)
    assert ontologies.from_wire("", built).features() == DEFECTS.features()


def test_a_hole_survives():
    ring = Shape.polygon(shapely.box(0, 0, 10, 10).difference(shapely.box(2, 2, 8, 8)), "dent")
    assert wire.shapes_of(lines(ring), LABELS).areas.tolist() == [64]


def test_a_shape_that_has_no_tool_is_refused():
    with pytest.raises(InputError, match="cannot put a line"):
        lines(Shape.line([(0, 0), (1, 1)], "pit"))

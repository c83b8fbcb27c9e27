"""Answers as the applications and people really write them. Proofs cover near misses and lazy tricks."""

import json

import pytest
import shapely

from goldseed.gold.errors import InputError
from goldseed.gold.formats.qupath.tables import core_table, read_cores
from goldseed.gold.items import Item
from goldseed.gold.settings.qupath import Core, QuPathProject, TmaGrid
from goldseed.gold.shapes import Shape, Shapes
from goldseed.gold.state import Project, State
from goldseed.grading.answer import Answer
from goldseed.grading.check import Evidence
from goldseed.grading.checks.pathology.counting import (
    BuddingGraded,
    CountReported,
    CountsTabled,
    MarksFound,
)
from goldseed.grading.checks.pathology.fields import Fields, FieldSize, HotspotFound
from goldseed.grading.checks.pathology.gleason import PatternsReported, core_rows
from goldseed.grading.checks.pathology.phenotypes import ObjectClassifiersSaved, read_phenotypes
from goldseed.grading.checks.pathology.rulers import RulerPlaced
from goldseed.grading.checks.regions import NegativesUsed
from goldseed.grading.checks.reported import ValueFile
from goldseed.grading.credit import Scale
from goldseed.grading.pathology.measures import Gleason

START = State((Project("p", items=(Item("s.svs", 1000, 1000),)),))
NAMED = {"name": "n", "weight": 1}


def evidence(*shapes, **files):
    saved = {name.replace("_", "."): text.encode() for name, text in files.items()}
    return Evidence(START.with_work({"s.svs": shapes}).with_files(saved), START, None)


@pytest.mark.parametrize(
    "text", ['{"distance_mm": 1.25}', '{"Distance (mm)": "1,25"}', '{"distance_mm": "1250 µm"}']
)
def test_a_number_is_read_however_it_is_spelled(text):
    assert ValueFile("a.json", "distance_mm", "mm").number(evidence(a_json=text)) == 1.25


@pytest.mark.parametrize(
    "text",
    [
        "1.25",
        "{}",
        '{"distance_mm": null}',
        '{"distance_mm": [1, 2]}',
        '{"distance_mm": 1, "Distance mm": 2}',
    ],
)
def test_a_missing_or_hedged_number_is_refused(text):
    with pytest.raises(InputError, match=r"a\.json"):
        ValueFile("a.json", "distance_mm", "mm").number(evidence(a_json=text))


def box(left, side=100):
    return Shape.box((left, 0, left + side, side), "F")


@pytest.mark.parametrize(
    ("fields", "credit"),
    [
        ([box(0), box(97)], 1),
        ([box(0), box(80)], 0),
        ([box(0), box(200, 102)], 0.5),
        ([box(0)], 0.5),
        ([box(100 * n) for n in range(4)], 0.5),
    ],
)
def test_fields_must_be_as_many_as_asked_of_the_right_size_and_apart(fields, credit):
    assert FieldSize(2, 100**2, 0.02).finding("s", Shapes(fields)).credit == credit


def test_a_square_is_no_circle():
    circle = Shapes([Shape.ellipse((0, 0, 100, 100))])
    size = FieldSize(1, circle.areas[0], 0.02, round=True)
    square = Shapes([box(0, circle.areas[0] ** 0.5)])
    assert size.finding("s", circle).met and not size.finding("s", square).met


def test_a_speck_in_the_hotspot_earns_next_to_nothing():
    check = HotspotFound(
        **NAMED, fields=Fields("s.svs", "F"), hotspot=Shapes([box(0)]), size=FieldSize(1, 100**2, 0.05)
    )
    assert [
        round(check.measure(evidence(one)).credit, 2) for one in (box(0), box(50), box(75), box(0, 10))
    ] == [1, 1, 0.5, 0.01]


def buds(count, left=10):
    return [Shape.point(left + 8 * (n % 4), 20 + 8 * (n // 4), "Bud") for n in range(count)]


@pytest.mark.parametrize(("count", "met"), [(10, True), (9, True), (6, False)])
def test_a_second_hotspot_is_as_good_as_the_first(count, met):
    check = HotspotFound(
        **NAMED,
        fields=Fields("s.svs", "F"),
        hotspot=Shapes([box(0)]),
        size=FieldSize(1, 100**2, 0.05),
        points=Shapes(buds(10) + buds(count, 510)),
    )
    finding = check.measure(evidence(box(500)))
    assert (finding.met, finding.credit) == (met, met)


@pytest.mark.parametrize(
    ("gold", "marked", "grade", "met"),
    [
        (10, 9, "Bd2", True),
        (9, 10, "Bd3", True),
        (5, 4, "Bd1", True),
        (10, 9, "Bd3", False),
        (13, 9, "Bd2", False),
    ],
)
def test_on_a_boundary_the_grade_of_the_solvers_own_count_is_right(gold, marked, grade, met):
    report, fields = ValueFile("b.json", "grade"), Fields("s.svs", "F")
    check = BuddingGraded(
        **NAMED, report=report, fields=fields, gold=Shapes(buds(gold)), label="Bud", tolerance=2
    )
    assert check.measure(evidence(box(0), *buds(marked), b_json=json.dumps({"grade": grade}))).met == met


@pytest.mark.parametrize("marked", [3, 4, 5])
def test_objects_on_a_fields_edge_may_be_counted_or_left_out(marked):
    gold = Shapes([*buds(3), Shape.point(98, 30, "Bud"), Shape.point(102, 70, "Bud")])
    common = {**NAMED, "fields": Fields("s.svs", "F", edge=5), "gold": gold, "label": "Bud"}
    work = evidence(box(0), *list(gold)[:marked], n_txt=str(marked))
    assert MarksFound(**common, radius=4, scale=Scale()).measure(work).met
    assert CountReported(**common, report=ValueFile("n.txt"), tolerance=0).measure(work).met


ASAP = """<?xml version="1.0"?><ASAP_Annotations><Annotations>
<Annotation Name="Annotation 0" Type="Dot" PartOfGroup="TIL"><Coordinates><Coordinate Order="0" X="10,5" Y="10" /></Coordinates></Annotation>
<Annotation Name="Annotation 1" Type="PointSet" PartOfGroup="TIL"><Coordinates>
<Coordinate Order="0" X="101" Y="50" /><Coordinate Order="1" X="70" Y="70" /><Coordinate Order="2" X="500" Y="500" />
</Coordinates></Annotation></Annotations><AnnotationGroups /></ASAP_Annotations>"""  # noqa: E501
ROIS = Fields("s.svs", "ROI", Answer(file="a.xml"), Shapes([box(0).but(name="ROI 1")]))


def test_dots_and_point_sets_count_where_their_gold_lies():
    gold = Shapes([Shape.point(10, 10), Shape.point(99, 50), Shape.point(30, 80), Shape.point(300, 300)])
    check = MarksFound(**NAMED, fields=ROIS, label="TIL", gold=gold, radius=4, scale=Scale(0.75))
    assert check.measure(evidence(a_xml=ASAP)).reason.startswith("2 of 3 marked, 1 extra: F1 0.66")


@pytest.mark.parametrize(
    ("table", "credit"), [("roi,count\nROI 1,2", 1), ("Count;ROI\n2;01", 1), ("roi,count\n1,2\n1,3", 0.5)]
)
def test_a_table_of_counts_is_held_against_the_saved_dots(table, credit):
    check = CountsTabled(**NAMED, fields=ROIS, label="TIL", file="t.csv")
    assert check.measure(evidence(a_xml=ASAP, t_csv=table)).credit == credit


def aperio(*regions):
    body = "".join(
        f'<Region Id="1" Type="{kind}" NegativeROA="{negative}"><Vertices>'
        + "".join(f'<Vertex X="{x}" Y="{y}" Z="0"/>' for x, y in points)
        + "</Vertices></Region>"
        for kind, negative, points in regions
    )
    return (
        f'<Annotations><Annotation Id="1" Name="Tumor"><Regions>{body}</Regions></Annotation></Annotations>'
    )


def test_a_ruler_may_run_either_way_but_there_is_only_one():
    ends = Shapes([Shape.line([(0, 0), (100, 0)]), Shape.point(50, 400)])
    check = RulerPlaced(**NAMED, item="s.svs", answer=Answer(file="a.xml"), ends=ends, tolerance=10, mpp=0.5)
    upward, short = (4, 0, [(50, 390), (80, 10)]), (4, 0, [(50, 0), (50, 370)])
    arrow = (3, 0, [(0, 0), (9, 9)])
    assert [check.measure(evidence(a_xml=aperio(one, arrow))).credit for one in (upward, short)] == [1, 0.5]
    with pytest.raises(InputError, match="2 measuring lines"):
        check.measure(evidence(a_xml=aperio(upward, short)))


def test_only_a_negative_region_on_the_hole_counts():
    outer, hole, elsewhere = (box(left, side).points for left, side in ((0, 500), (100, 100), (300, 50)))
    stay = Shapes([Shape.polygon(shapely.Polygon(outer).difference(shapely.Polygon(hole)))])
    check = NegativesUsed(
        **NAMED,
        labels=("Tumor",),
        gold={"s.svs": Shapes([box(100)])},
        should_stay=stay,
        answer=Answer(file="a.xml"),
    )
    files = [[(0, 1, hole)], [(0, 0, hole)], [(0, 1, hole), (0, 1, elsewhere)]]
    assert [check.measure(evidence(a_xml=aperio((0, 0, outer), *more))).credit for more in files] == [1, 0, 0]


def test_both_of_qupaths_tables_of_cores_are_read():
    grid = TmaGrid(
        2, 1, (Core("A-1", (100, 200, 300, 400), case_id="C7"), Core("A-2", (400, 200, 600, 400), True))
    )
    assert read_cores(core_table(grid, "TMA.svs"), "t", 0.5) == list(grid.cores)
    for missing in ("Missing", "Missing core"):
        table = f"Image\tName\t{missing}\tCentroid X µm\tCentroid Y µm\ns\tA-2\tTrue\t250.0\t150\n"
        [core] = read_cores(table.encode(), "t", 0.5)
        assert (core.name, core.centre, core.missing) == ("A-2", (500, 300), True)


@pytest.mark.parametrize(
    "table",
    [
        "phenotype,count\nCD8+,10\nPDL1+,20\ndouble-positive,5\nnegative,65\ntotal,100\n",
        "Phenotype\tCount\nCD8\t10\nPD-L1\t20\nCD8: PD-L1\t5\nNegative\t65\n",
        "Name\tNum Detections\tNum CD8\tNum CD8 (base)\tNum PD-L1: CD8\tNum PD-L1\n"
        "x\t0\t\t\t\t\nTumor region\t100\t10\t15\t5\t20\n",
    ],
)
def test_phenotypes_are_read_from_a_typed_table_or_qupaths_own(table):
    counts = read_phenotypes(table.encode(), "t", ("CD8", "PD-L1"))
    assert counts == {"CD8": 10, "PD-L1": 20, "Double positive": 5, "Negative": 65}


def test_object_classifiers_that_qupath_saved_are_known_by_what_they_measure(shared):
    folder = shared / "platforms/qupath/v0.7.0/project/classifiers/object_classifiers"
    saved = {path.stem: path.read_text() for path in folder.iterdir()} | {"damaged": "{"}
    state = START.changed(lambda project: project.but(qupath=QuPathProject(object_classifiers=saved)))
    checks = (
        ObjectClassifiersSaved(**NAMED, markers=markers) for markers in (("DAB", "Area"), ("CD8", "PD-L1"))
    )
    assert [check.measure(Evidence(state, START, None)).credit for check in checks] == [
        pytest.approx(2 / 3),
        0,
    ]


@pytest.mark.parametrize(("pattern_3", "met"), [(52, True), (65, False)])
def test_a_core_that_is_half_of_each_pattern_takes_either_order(pattern_3, met):
    areas = {3: pattern_3, 4: 100 - pattern_3}
    check = PatternsReported(
        **NAMED,
        report=ValueFile("g.json", "cores"),
        gold=(Gleason.of(areas), Gleason()),
        borderline={1: Gleason.borderline(areas)},
    )
    report = {"cores": core_rows([Gleason(4, 3, 55), Gleason()])}
    assert check.measure(evidence(g_json=json.dumps(report))).met == met


def test_cores_are_matched_by_number_and_one_score_for_all_earns_nothing():
    check = PatternsReported(
        **NAMED, report=ValueFile("g.json", "cores"), gold=(Gleason(3, 4), Gleason(3, 4), Gleason())
    )

    def credit(*cores):
        keys = ("core", "primary", "secondary", "percent_pattern_4")
        report = {"cores": [dict(zip(keys, (*core, None), strict=True)) for core in cores]}
        return check.measure(evidence(g_json=json.dumps(report))).credit

    assert credit((3, None, None), ("2", "3", "4"), (1, 3, 4)) == 1
    assert credit((1, 3, 4), (2, 3, 4), (3, 3, 4)) == 0
    with pytest.raises(InputError, match="core 1 twice"):
        credit((1, 3, 4), (1, 4, 3))

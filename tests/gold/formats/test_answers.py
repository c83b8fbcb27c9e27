import pytest

from goldseed.gold import InputError
from goldseed.gold.formats.answers import parse_number, read_json, read_number, read_table, write_table


@pytest.mark.parametrize(
    "text",
    [
        "1.25", "1,25", "1,25 mm", "1.25mm.", "Breslow = 1.250 MM\r\n", "1250 µm", "1250 μm", "1 250 microns",
        "1.250,0 um", "1,250.0 um", "0.125 cm", "MEL_21.svs: 1.25", "T04, stage 2: 1.25 millimetres",
        "1.25 mm (1250 um)", "125e-2", "1\u00b725 mm", "1.25×10³ µm", "1_250 um", "depth => 1.25",
        "\uff11.\uff12\uff15",
    ],
)  # fmt: skip
def test_one_length_in_many_spellings(text):
    assert read_number(text.encode("utf-16"), "a.txt", "mm") == pytest.approx(1.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,250 mm", "decimal comma or a thousands"),
        ("1.2 or 1.3", "several numbers"),
        ("1.2-1.3 mm", "several numbers"),
        ("1.2 mm, 1.3 mm", "several numbers"),
        ("1.2 x 3.4 mm", "several numbers"),
        ("1½ mm", "several numbers"),
        ("depth: <1 mm", "a bound"),
        ("01. Feb", "a date"),
        ("2³ mm", "a power"),
        ("1.2.3", "not a number"),
        ("NaN", "no number"),
        ("#DIV/0!", "no number"),
        ("1e999", "finite"),
        ("1e308 m", "finite"),
        ("2500 px", "in px"),
    ],
)
def test_doubtful_numbers_are_refused(text, message):
    with pytest.raises(InputError, match=f"a.txt: .*{message}"):
        read_number(text.encode(), "a.txt", "mm")


def test_counts_signs_and_areas():
    assert [parse_number(text, whole=True) for text in ("1,240", "1.240", "1'240", "1240.0")] == [1240] * 4
    assert [parse_number(text) for text in ("\u22123,5", "-.5", "0,125", 7)] == [-3.5, -0.5, 0.125, 7]
    assert parse_number("2 mm²", "um2") == 2e6
    assert parse_number("Ki-67 index: 23.5 % (OD > 0.2)", "%") == 23.5
    with pytest.raises(InputError, match="whole"):
        parse_number("2.5", whole=True)


def test_a_count_with_three_noughts_after_a_point_goes_by_the_rest_of_its_table():
    def count(rest):
        return read_table(f"n;area\n12.000;{rest}".encode(), "a.csv", ["n"])[0].number("n", whole=True)

    assert (count("1.5"), count("1,5")) == (12, 12_000)
    with pytest.raises(InputError, match="decimal point or a thousands"):
        count("7")


@pytest.mark.parametrize(
    "text",
    [
        "roi,area_mm2\nA,1.5\nB,1250\n",
        'ROI, "Area (mm²)"\r\n A ,"1,5"\r\nB,"1,250.0"',
        "sep=;\nMy results;;\n;;\nArea mm2;note;Roi\n1,5;;A\n\n1.250;x;B;;\n",
        "region\tarea_mm2\rA\t1.5\rB\t1250\r",
        "A,1.5\nB,1250\n",
        "roi,area_mm2\n-,(mm²)\nA,1.5\nB,1250\nTotal,1251.5\n",
        "| roi | area_mm2 |\n|---|---|\n| A | 1.5 |\n| B | 1250 |\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_one_table_as_people_save_it(text, encoding):
    rows = read_table(text.encode(encoding), "a.csv", ["roi", "area_mm2"], {"roi": ["region"]})
    assert [(row["roi"], row.number("area_mm2")) for row in rows] == [("A", 1.5), ("B", 1250)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("roi,n\nA,1,5\n", "line 2: the row has 3 cells"),
        ("roi,total\nA,1\n", "no column n"),
        ("roi,n,N\nA,1,2\n", "twice"),
        ("roi,n\n\nA,many\n", "line 3, column n"),
        ('roi,n\n"A,1\nB,2\n', "never closed"),
        ("", "empty"),
        ("PK\x03\x04", "workbook"),
        pytest.param("\n" * 500_001, "lines in a table", id="lines"),
        pytest.param(";" * 5_000_001, "cells in a table", id="cells"),
    ],
)
def test_bad_tables_name_their_fault(text, message):
    with pytest.raises(InputError, match=message):
        [row.number("n") for row in read_table(text.encode(), "a.csv", ["roi", "n"])]


def test_formulas_stay_text():
    cells = ["=1+1", "@a", "-x", "'=quoted", "-1.5", "<script>", 'a,"b"']
    data = write_table(["label"], [[cell] for cell in cells])
    assert b"\n=" not in data and b"\n-1.5" in data
    assert [row["label"] for row in read_table(data, "a.csv", ["label"])] == cells


def test_json():
    assert read_json('{"é": [1, 2.5]}'.encode("utf-16"), "a.json") == {"é": [1, 2.5]}
    assert read_json('// mine\n{"e\u0301": ["http://a", ",]",],}'.encode(), "a.json") == {
        "é": ["http://a", ",]"]
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": NaN}', "finite"),
        ("[1e999]", "finite"),
        ('["\\ud800"]', "surrogate"),
        ("", "empty"),
        ("[1" + "0" * 400 + "]", "finite"),
        ('{"a": 1, "a": 2}', "two values"),
        ('{\n"a": 1,25}', "line 2"),
        ("[" * 65 + "]" * 65, "nesting"),
        ("[" * 100_000, "nested"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_json_is_refused(text, message):
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        read_json(text.encode(), "a.json")

import pytest

from goldseed.fixtures.folders import Folders
from goldseed.gold.errors import InputError
from goldseed.workflows.teams.roster import TeamMember, read_roster

CLEAN = "name,email\nPérson 01,one@example.org\nperson-02,two@example.org\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "people.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_roster(tmp_path / "people.csv")

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("name,email", "NAME,E-Mail"),
        f"Exam list,\n,\n{CLEAN},\n",
        "No.,E-mail address,Full Name\n1,one@example.org, Pérson  01\n2,two@example.org,person-02\n",
        "Surname,First name,Mail\n01,Pe\u0301rson,one@example.org\n,person-02,two@example.org\n",
    ],
)
def test_a_list_reads_alike_however_it_was_saved(read, content):
    assert read(content) == [
        TeamMember("Pérson 01", "one@example.org"),
        TeamMember("person-02", "two@example.org"),
    ]


def test_addresses_or_bare_lines_can_be_the_names(read):
    assert [person.instance for person in read("Email\na.b@example.org\n")] == ["a-b-example-org"]
    assert read("person-01\nperson-02\n") == [TeamMember("person-01"), TeamMember("person-02")]
    assert read('Name\n"01, person"\n02, person\n') == [TeamMember("01, person"), TeamMember("02, person")]


def test_any_name_has_an_instance_of_its_own(read):
    people = read("name\n受験者 甲\n受験者 乙\n../../x\n" + "long " * 20 + "1\n" + "long " * 20 + "2\n")
    assert len({Folders(instance=person.instance).instance for person in people}) == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "line 2: its encoding is not UTF-8"),
        (CLEAN + "PERSON 01,\n", "line 4: PERSON 01 cannot be told from the name on line 2"),
        (CLEAN + ",three@example.org\n", "line 4: this row has no name"),
        ("name\n", "it lists nobody"),
        ("", "it lists nobody"),
        ("who,team\nperson-01,a\n", "no heading says which holds the names"),
        (b"PK\x03\x04", "a workbook"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(read, content, message):
    with pytest.raises(InputError, match=f"people.csv.*{message}"):
        read(content)

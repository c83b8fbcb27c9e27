import pytest

from tests.authoring.driver import virtual_screen
from tests.authoring.material import Hand, open_editor, write_photo


@pytest.fixture(autouse=True)
def own_journals(tmp_path, monkeypatch):
    monkeypatch.setattr("goldseed.authoring.journal.user_state_path", lambda name: tmp_path / ".state" / name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))


@pytest.fixture
def photo(tmp_path):
    return write_photo(tmp_path / "photo.png")


@pytest.fixture
def editor(photo):
    editor = open_editor(photo, classes=("tumor", "stroma"))
    yield editor
    editor.session.close()


@pytest.fixture
def hand(editor):
    return Hand(editor)


@pytest.fixture(scope="session")
def display(program):
    program("xdotool")
    with virtual_screen(program("Xvfb", "xvfb")) as name:
        yield name

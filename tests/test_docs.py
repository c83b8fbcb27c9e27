"""The manual is true: its commands and code run, its links lead somewhere, and what is generated is fresh."""

import contextlib
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
import typer

from goldseed import workflows
from goldseed.cli.app import app
from goldseed.gold import Label, formats
from goldseed.synth.slides import SyntheticSlide, tissues
from goldseed.synth.slides.section import Section
from tests.cli.conftest import seed
from tests.material import blob, write_material
from tests.pages import PAGES, ROOT, blocks, tokens
from tests.seeders.cvat.fixtures import environment
from tests.seeders.label_studio.server import label_studio, label_studio_server, own_cache, with_services

__all__ = ["label_studio", "label_studio_server", "own_cache", "seed", "with_services"]

NEEDS = re.compile(r"#.*\bneeds \S")
RUN_BY_CI = (ROOT / "Makefile").read_text() + (ROOT / ".ci/run").read_text()
RUN_ELSEWHERE = {"extending.md": "test_extensions.py"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """Small stand-ins for the files that the manual supposes its reader to have."""
    folder, rng = tmp_path_factory.mktemp("reader"), np.random.default_rng(0)
    images, gold = write_material(folder / "made")
    shutil.copytree(images, folder / "photos")
    formats.write(formats.read(gold), folder / "coco.json", "coco")
    detections = formats.read(gold).mapped(
        lambda shapes: (shape.shifted(35 * (n % 3 == 0), 1).but(score=0.9) for n, shape in enumerate(shapes))
    )
    formats.write(detections, folder / "detections.json", "coco")
    shutil.make_archive(folder / "export", "zip", gold)
    section = Section.blank(rng, 1500, 1100)
    section.paint(tissues.DESMOPLASIA, shapely.box(40, 40, 1460, 1060))
    tumours = [blob(rng, x, y, 90) for x in (250, 580, 910, 1240) for y in (230, 550, 870)]
    slide = SyntheticSlide("slide.svs", section, mpp=1)
    gold = slide.source({Label("Tumor"): tumours}).gold
    slide.save(folder / "slide.svs")
    shutil.rmtree(folder / "made")
    (folder / "slides").mkdir()
    shutil.copy(folder / "slide.svs", folder / "slides")
    moved = gold.mapped(lambda shapes: shapes.shifted(9, 0))
    files = {"slide.xml": "asap", "gold.geojson": "geojson", "first.geojson": "geojson"}
    for name, format in files.items():
        formats.write(gold, folder / name, format)
    formats.write(moved, folder / "second.xml", "asap")
    with contextlib.chdir(folder):
        workflows.new_task("project", [Path("slide.svs")], Path("slide.xml"), kind="fix", platform="qupath")
        work = Path(workflows.push("project", "qupath", state="solved").work)
        shutil.copytree(next(work.rglob("*.qpproj")).parent, "my_project")
    for name in ("tasks", "out"):
        shutil.rmtree(folder / name)
    return folder


def steps(page):
    """Each block of Python and each command, but for those that need something from outside."""
    for token in tokens(page):
        if token.type == "fence" and token.info == "python":
            yield "python", token.content
        elif token.type == "fence" and token.info == "console":
            lines = token.content.replace("\\\n", " ").splitlines()
            yield from (("console", line) for line in lines if line.strip() and not NEEDS.search(line))


@pytest.mark.parametrize(
    "page",
    [one for one in PAGES if one.name not in RUN_ELSEWHERE and any(steps(one))],
    ids=lambda one: one.name,
)
def test_the_commands_and_code_run(page, seed, readers_files, tmp_path, request):
    shutil.copytree(readers_files, tmp_path, dirs_exist_ok=True)
    if any(re.search(r"seed label-studio|qa-T04.* --live", text) for _, text in steps(page)):
        request.getfixturevalue("with_services")
    names = {"__name__": "__main__"}
    with environment({}):  # never a real CVAT
        for language, text in steps(page):
            if language == "python":
                exec(compile(text, page.name, "exec"), names)
                continue
            program, *words = shlex.split(text, comments=True)
            if " ".join([program, *words]) in RUN_BY_CI and "--task" not in words:
                continue
            assert program == "seed", f"no test runs `{text}`; end it with `# needs ...`"
            seed("", *words, status=(0, 1) if words[0] == "grade" else 0)


@each_page
def test_every_command_stands_where_the_test_finds_it(page):
    assert not [one.content for one in tokens(page) if one.type == "code_block"]
    assert not [block for language in ("sh", "bash", "shell") for block in blocks(page, language)]


@each_page
def test_commands_that_are_only_quoted_exist_with_their_options(page):
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(
        r"(?:^|`)seed ([a-z][a-z-]*)([^`#\n]*)", page.read_text("utf-8"), re.MULTILINE
    ):
        known = {flag for option in commands[name].params for flag in option.opts}
        assert set(re.findall(r"(?<!\S)--[a-z-]+", rest)) <= known | {"--help"}, f"seed {name}{rest}"


@each_page
def test_links_lead_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    for target in filter(None, (one.attrGet("href") or one.attrGet("src") for one in inline)):
        path, _, anchor = target.partition("#")
        if "://" not in path:
            linked = page.parent / path if path else page
            assert linked.exists(), target
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (
                target
            )


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []


def test_the_generated_pages_are_fresh():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    assert [path.name for path, text in pages.items() if path.read_text("utf-8") != text] == [], (
        "run `make docs`"
    )


def test_every_command_has_an_example_in_its_help():
    commands = typer.main.get_command(app).commands
    assert [name for name, one in commands.items() if f"Example: `seed {name}" not in one.help] == []

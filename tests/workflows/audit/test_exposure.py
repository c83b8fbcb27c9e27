"""Private things, planted where a solver can read them."""

import json
from dataclasses import replace

import pytest

from goldseed.gold import Shape, Shapes, formats, store
from goldseed.gold.errors import collect_warnings
from goldseed.gold.settings.cvat import Comment, CvatProject, CvatTask, GroundTruth, Issue
from goldseed.gold.state import Annotation
from goldseed.seeders import accounts
from goldseed.workflows.audit import audit_pushed
from tests.workflows.audit.leaky import SOURCE, in_project, task_with, unchanged, variant_of

GOLD = SOURCE.gold
LONG_SEED = 0xD3B07384D113EDEC49EAA6238AD5FF00


def in_items(data):
    def leak(exercise, context):
        items = exercise.start.project().items
        return in_project(exercise, items=tuple(one.but(data=data(one.name, context)) for one in items))

    return leak


def in_file(content, path="fixtures/notes.txt", **more):
    return lambda exercise, context: replace(exercise, documents={path: content(exercise)}, **more)


def gold_boxes(item, context):
    return {"boxes": json.dumps([[round(edge) for edge in one.bounds] for one in GOLD.shapes[item]])}


def test_gold_in_task_metadata_fails_the_proof(proof):
    result = proof(in_items(gold_boxes))
    assert not result.ok
    assert [(one.name, one.outcome, one.reasons) for one in result.trials if not one.ok] == [
        ("leak: gold", "fail", ("start.projects.items.data gives the coordinates of gold",))
    ]


@pytest.mark.parametrize("kind", ["fix", "review", "draw", "classify"])
def test_a_task_with_no_leak_passes(failures, kind):
    assert failures(unchanged, kind) == {}


@pytest.mark.parametrize(
    "format", ["geojson", "coco", "cvat", "asap", "aperio", "labelme", "label-studio", "yolo"]
)
def test_one_images_gold_is_found_in_any_format(failures, format, tmp_path):
    (tmp_path / "gold").mkdir()
    with collect_warnings():
        formats.write(
            GOLD.but(items=GOLD.items[:1], shapes={"00.jpg": GOLD.shapes["00.jpg"]}),
            tmp_path / "gold",
            format,
        )
    content = b"\n".join(path.read_bytes() for path in sorted(tmp_path.rglob("*.*")))
    assert failures(in_file(lambda _: content), "draw") == {
        "leak: gold": ("fixtures/notes.txt gives the coordinates of gold",)
    }


def test_a_disclosure_covers_its_own_place_alone(failures):
    def content(exercise):
        return gold_boxes("00.jpg", None)["boxes"].encode()

    assert not failures(in_file(content, disclosed=("fixtures/notes.txt",)), "draw")
    assert "leak: gold" in failures(in_file(content, disclosed=("fixtures/other.txt",)), "draw")


def test_a_copy_of_what_the_solver_is_given_is_no_leak(failures):
    assert not failures(in_file(lambda one: formats.dumps(one.start.project().as_gold(), "coco")))


@pytest.mark.parametrize(
    ("place", "changes"),
    [
        ("predictions.shapes", {"predictions": (Annotation("00.jpg", GOLD.shapes["00.jpg"], "model"),)}),
        (
            "annotations.shapes",
            {"annotations": (Annotation("00.jpg", GOLD.shapes["00.jpg"].but(label="hint")),)},
        ),
        (
            "cvat.tasks.ground_truth.shapes",
            {
                "cvat": CvatProject(
                    (CvatTask("t", ground_truth=GroundTruth((0,), {"00.jpg": GOLD.shapes["00.jpg"]})),)
                )
            },
        ),
    ],
)
def test_gold_shapes_are_found_anywhere_in_the_start(failures, place, changes):
    found = failures(lambda exercise, _: in_project(exercise, **changes))
    assert found["leak: gold"] == (f"start.projects.{place} holds 10 of the gold's shapes",)


def test_the_class_to_set_may_not_be_in_a_shapes_name(failures):
    def leak(exercise, context):
        right = exercise.solved.project().current()
        named = (Shapes(one.but(label="", name=f"was {one.label}") for one in own) for own in right.values())
        return in_project(exercise, annotations=tuple(map(Annotation, right, named)))

    assert failures(leak, "classify") == {
        "leak: gold": ("the metadata of the start's shapes names their right labels",)
    }


def test_the_tag_to_set_may_not_be_in_an_items_data(failures):
    tags = {item.name: ("urgent", "routine")[number % 2] for number, item in enumerate(GOLD.items)}

    def leak(exercise, context):
        leaky = in_items(lambda item, _: {"meta": tags[item]})(exercise, context)
        return replace(leaky, solved=leaky.start.with_work({one: [Shape.tag(tags[one])] for one in tags}))

    assert list(failures(leak, "draw")) == ["leak: gold"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda one: store.encode(one.rubric.checks[1].but(gold={})), "holds a private record"),
        (lambda one: one.flaws[0].place.encode(), "says where flaws are"),
        (lambda one: str([flaw.wrong[0].bounds for flaw in one.flaws]).encode(), "lists the flawed shapes"),
    ],
)
def test_the_key_is_found_in_a_public_file(failures, content, words):
    assert words in failures(in_file(content))["leak: key"][0]


def test_the_ids_of_the_flawed_shapes_are_found(failures):
    def ids(exercise):
        wrong, sheets = exercise.verdicts(), exercise.start.project().current().items()
        return ",".join(one.id for item, shapes in sheets for one in shapes if wrong(item, one)).encode()

    assert failures(in_file(ids)) == {"leak: key": ("fixtures/notes.txt lists the flawed shapes",)}


def test_a_flaws_name_is_found_in_metadata_and_file_names(failures):
    note = Issue("00.jpg", (1, 1), (Comment("rita", "Wrong class here"),))
    found = failures(lambda one, _: in_project(one, cvat=CvatProject((CvatTask("t", issues=(note,)),))))
    assert found == {
        "leak: key": ("start.projects.cvat.tasks.issues.comments.text names the flaw wrong-class",)
    }
    assert "names the flaw shifted" in failures(in_file(lambda _: b"", "shifted_03.txt"))["leak: key"][0]


@pytest.mark.parametrize("seed", [0, LONG_SEED])
@pytest.mark.parametrize("spelling", ["d", "x"])
def test_the_seed_is_found_however_short_and_cannot_be_disclosed(failures, seed, spelling):
    stamped = in_items(lambda _, context: {"run": f"{context.seed:{spelling}}"})
    found = failures(lambda one, context: replace(stamped(one, context), disclosed=("data",)), "draw", seed)
    assert found == {"leak: seed": ("start.projects.items.data holds the seed",)}


@pytest.mark.parametrize(
    ("variable", "trial", "words"),
    [("GOLDSEED_SEED", "leak: seed", "the seed"), ("CVAT_PASSWORD", "leak: credentials", "CVAT_PASSWORD")],
)
def test_a_secret_is_found_in_a_built_picture_and_not_repeated(
    failures, folders, monkeypatch, variable, trial, words
):
    monkeypatch.setenv(variable, "correct horse battery")
    folders.public("leaky").mkdir(parents=True)
    (folders.public("leaky") / "a.png").write_bytes(b"\x89PNG\0\0tEXtcorrect horse battery\0")
    assert failures(unchanged, "draw") == {trial: (f"a.png holds {words}",)}


def test_after_a_push_only_the_solvers_own_password_may_be_in_its_folder(folders):
    variant, access = variant_of(task_with(unchanged)), folders.work("leaky") / "access.md"
    access.parent.mkdir(parents=True)
    access.write_text(accounts.password(accounts.solver_of("leaky")))
    assert audit_pushed(variant, variant.exercise.start, folders).leaks == ()
    access.write_text(accounts.password(accounts.keeper_of("leaky")))
    assert audit_pushed(variant, variant.exercise.start, folders).leaks == (
        "access.md holds the password of keeper-leaky",
    )

import importlib.util
import threading

import pytest
import shapely

from goldseed.authoring import review, tools
from goldseed.authoring.background import BackgroundJob
from goldseed.authoring.nuclei.detector import NAME
from goldseed.authoring.segmenting import DEFAULT_MODEL, Prompt, SamModel, Segmenter
from goldseed.gold import Gold, InputError, Shape, Shapes, formats
from goldseed.grading.matching import iou
from tests.authoring.material import Hand, open_editor, write_nuclei, write_photo
from tests.authoring.standin_sam import DarkThings

HAS_TORCH = all(map(importlib.util.find_spec, ("torch", "transformers")))
DISC = shapely.Point(300, 200).buffer(30)


def predictions(path, editor, shapes):
    formats.write(Gold.of([(item, shapes) for item in editor.document.items.values()]), path, "coco")
    return path


def boxes(*scores):
    return [Shape.box((50 * n, 0, 50 * n + 30, 30), "car", score=score) for n, score in enumerate(scores)]


def settle(tool):
    tool.follow_view()
    return tool.arrive()


def test_proposals_are_not_gold_until_accepted_and_progress_survives_a_restart(editor, photo):
    editor.apply("Add", [Shape.box((151, 0, 180, 30), "car", id="known")])
    file = predictions(photo.with_name("model.json"), editor, boxes(0.9, 0.8, 0.3, 0.9))
    assert "3 new proposals" in review.propose_file(editor.session, file)
    review.decide(editor, Shapes([review.step(editor, 1)]), accept=True)
    editor.session.save()
    review.decide(editor, Shapes([review.step(editor, 1)]), accept=False)
    for _ in range(2):  # first from the journal, and then from the file
        editor.session.close()
        editor = open_editor(photo)
        assert "0 new proposals" in review.propose_file(editor.session, file)
        assert [shape.score for shape in editor.proposed.shapes()] == [0.3]
        editor.session.save()
    editor.session.close()
    gold = formats.read(editor.session.files.target)
    assert [(shape.proposed_by, shape.score) for shape in gold.all_shapes()] == [
        ("", None),
        ("model.json", None),
    ]
    assert "car" in [label.name for label in gold.labels]


def test_accepting_all_in_view_leaves_what_is_hidden_or_off_screen_and_is_one_undo(editor):
    review.propose(editor, Shapes(boxes(0.9, 0.2, 0.9, 0.9)).but(name="a likely gap"), "model")
    editor.min_score, editor.in_view = 0.5, (0, 0, 160, 100)
    review.decide(editor, review.in_view(editor), accept=True)
    assert [(shape.bounds[0], shape.name) for shape in editor.index.shapes()] == [(0, ""), (100, "")]
    editor.undo()
    assert (len(editor.index), len(editor.proposed)) == (0, 4)
    assert "car" not in [label.name for label in editor.document.labels]


def test_stepping_goes_on_to_the_next_image_and_a_folder_of_gold_holds_no_proposals(tmp_path):
    for name in "abc":
        write_photo(tmp_path / "photos" / f"{name}.png")
    editor = open_editor(tmp_path / "photos")
    review.propose_file(editor.session, predictions(tmp_path / "model.json", editor, boxes(0.9, 0.1)))
    editor.min_score = 0.5
    assert [review.step(editor, by) and editor.name for by in (1, 1, 1, 1, -1)] == [
        f"{n}.png" for n in "abcac"
    ]
    editor.session.save()
    editor.session.close()
    assert not formats.read(tmp_path / "photos/gold").all_shapes()


def test_drawing_over_a_proposal_rejects_it_but_drawing_around_it_does_not(editor, hand):
    review.propose(editor, Shapes(boxes(0.9, 0.9)), "model")
    hand.take(tools.Box).drag((0, 0), (300, 200)).drag((52, 2), (90, 35))
    assert [shape.bounds[0] for shape in editor.proposed.shapes()] == [0]
    hand.take(tools.ReviewTool).click((10, 10), alt=True)
    assert (len(editor.index), len(editor.proposed)) == (2, 0)


def test_detecting_again_replaces_its_own_proposals_and_skips_the_gold(tmp_path):
    gold = write_nuclei(tmp_path / "he.png")
    editor = open_editor(tmp_path / "he.png", classes=("tumor",))
    editor.apply("Add", [Shape.box((0, 0, 150, 300), "tumor", id="region"), gold[0].but(id="drawn")])
    hand = Hand(editor).take(tools.Detect)
    for diameter in (14.0, 13.0):
        hand.tool.settings = hand.tool.settings.but(diameter=diameter)
        settle(hand.click((75, 150)).tool)
        assert len(hand.tool.preview) == 49
        hand.tool.finish()
        settle(hand.tool)
        assert len(editor.proposed) == 49 and len(editor.index) == 2
    assert {(shape.label, shape.proposed_by) for shape in editor.proposed.shapes()} == {("nucleus", NAME)}
    missed = gold[77].geometry
    hand.take(tools.ReviewTool).click(missed.centroid.coords[0])
    assert iou(review.at(editor, missed.centroid, 0).geometry, missed) > 0.75 and len(editor.index) == 2
    editor.session.close()


def test_segment_encodes_a_view_once_and_keeps_an_outline_that_was_not_accepted(editor, hand):
    model = DarkThings()
    hand.take(tools.Segment).tool.segmenter = Segmenter(model)
    editor.in_view = (200.5, 100, 500, 290)
    settle(hand.drag((260, 160), (340, 240)).tool)
    hand.tool.leave()
    assert not len(editor.index) and iou(editor.proposed.shapes()[0].geometry, DISC) > 0.96
    hand.click((300, 200)).tool.finish()  # before the model has answered
    settle(hand.tool)
    assert (editor.single.proposed_by, len(editor.proposed), model.encoded) == ("stand-in", 0, 1)
    assert settle(hand.click((20, 20)).tool) == "The model sees no object there." and model.encoded == 2


def test_only_the_last_job_counts():
    background, release = BackgroundJob(), threading.Event()
    background.start(lambda progress: release.wait())
    background.start(lambda progress: "last")
    release.set()
    assert background.take() == "last" and not background.running


def test_segment_says_how_to_install_what_it_needs(hand, monkeypatch):
    monkeypatch.setattr("goldseed.authoring.segmenting.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[sam\]"'):
        hand.take(tools.Segment).click((5, 5))


@pytest.mark.skipif(not HAS_TORCH, reason="the real model needs the extra `sam`")
def test_the_real_model_follows_boxes_and_clicks(editor, tmp_path):
    segmenter = Segmenter(SamModel(DEFAULT_MODEL))
    inside, outside = (300, 200, True), (100, 100, False)
    for prompt in (Prompt((265, 165, 335, 235)), Prompt(clicks=(inside,)), Prompt(clicks=(inside, outside))):
        assert iou(segmenter.segment(editor.image, editor.in_view, prompt).geometry, DISC) > 0.9
    with pytest.raises(InputError, match="cannot load"):
        Segmenter(SamModel(str(tmp_path))).segment(editor.image, editor.in_view, prompt)

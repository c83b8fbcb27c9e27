"""The tabs and commands for proposals: where they come from, and their review."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import Any

from qtpy.QtWidgets import QDoubleSpinBox, QFileDialog, QFormLayout

from goldseed.authoring import layers, proposals, review
from goldseed.authoring.qt import dialogs
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.panels import Panel
from goldseed.authoring.qt.widgets import choice, column, label, row, slider
from goldseed.authoring.stains import Staining
from goldseed.authoring.tools import Detect, ReviewTool, Segment
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.shapes import Shapes


def step(controller: EditorController, by: int) -> str | None:
    controller.put_down()
    shape = review.step(controller.editor, by)
    if shape is None:
        return "No proposals are left to review."
    controller.bring_into_view(Shapes([shape]).bounds)
    return None


def decide(controller: EditorController, *, accept: bool) -> str | None:
    """Decide on the current proposal, and go to the next. Nothing is decided that cannot be seen."""
    editor = controller.editor
    if isinstance(controller.tool, Segment) and controller.tool.busy:
        (controller.tool.finish if accept else controller.tool.cancel)()
        return None
    shape = review.current(editor)
    if shape is None:
        return step(controller, 1)
    if not (shape.geometry.is_empty or shape.geometry.intersects(geo.box(editor.in_view))):
        controller.bring_into_view(shape.geometry.bounds)
        return None
    review.decide(editor, Shapes([shape]), accept=accept)
    return step(controller, 1)


def all_in_view(controller: EditorController, *, accept: bool) -> str:
    controller.put_down()
    return review.decide(controller.editor, review.in_view(controller.editor), accept=accept)


def from_file(controller: EditorController) -> str | None:
    name, _ = QFileDialog.getOpenFileName(controller.parent(), "Shapes to review, in any format")
    return review.propose_file(controller.session, Path(name)) if name else None


def from_layer(controller: EditorController) -> str:
    """Propose the selected Labels, Shapes or Points layer, or else the topmost."""
    viewer, editor = controller.view.viewer, controller.editor
    usable = [
        layer for layer in viewer.layers if layer.as_layer_data_tuple()[2] in ("labels", "shapes", "points")
    ]
    if not usable:
        raise InputError(
            "There is no Labels, Shapes or Points layer", "Add one in napari, or propose a file."
        )
    layer = viewer.layers.selection.active if viewer.layers.selection.active in usable else usable[-1]
    made_for = layer.metadata.get("goldseed", {}).get("item")
    if made_for and made_for.name in editor.document.items and made_for.name != editor.name:
        raise InputError(f"The layer {layer.name} belongs to {made_for.name}", "Turn to that image first.")
    shapes = layers.edits_of(layer.as_layer_data_tuple(), editor.index.shapes())
    if editor.label:
        shapes = Shapes(
            shape.but(label=editor.label) if shape.label == layer.name else shape for shape in shapes
        )
    count = review.propose(editor, Shapes(map(proposals.replacing, shapes)), layer.name)
    layer.visible, viewer.layers.selection.active = False, controller.view.layer
    return f"{layer.name} has {count:,} new proposals."


def to_labels(controller: EditorController) -> str:
    """The whole image's regions or, on a slide that is too large for that, those in view."""
    editor = controller.editor
    area = editor.frame
    if area.area > layers.MOST_PIXELS and area.intersection(geo.box(editor.in_view)).area:
        area = area.intersection(geo.box(editor.in_view))
    shapes = editor.shown(area).where(lambda shape: editor.document.label(shape.label).role == "class")
    data, settings, _ = layers.labels_layer(editor.item, shapes, editor.document.labels, area.bounds)
    controller.view.viewer.add_labels(data, **settings)
    dialogs.toggle_layers(controller.parent().window(), True)
    return "Paint it with napari's tools. Review ▸ Propose a napari layer brings the changes back."


class DetectPanel(Panel):
    title = "Detect"

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self._tool = controller.tool_of(Detect)
        self.staining = choice(["Tell from the colours", *(staining.words for staining in Staining)])
        self.channel, self.kind = choice([]), choice(["Outlines", "Points"])
        self.diameter, self.positive = self._number(0, 700, 1.0), self._number(0.01, 2, 0.05)
        self.diameter.setSpecialValueText("auto")
        self.diameter.setDecimals(1)
        self.positive.setPrefix("DAB+ from ")
        self.positive.setValue(self._tool.settings.positive)
        self.sensitivity, self.summary = slider(5, 95), label(wrap=False)
        self.sensitivity.setValue(round(100 * (1 - self._tool.settings.min_score)))
        form = QFormLayout(self)
        form.setContentsMargins(4, 4, 4, 4)
        form.setVerticalSpacing(3)
        form.addRow("Stain", row(self.staining, self.channel))
        form.addRow("Diameter", row(self.diameter, self.positive))
        form.addRow("Sensitivity", row(self.sensitivity, self.kind))
        form.addRow(row(self.summary, None, controller.button("Propose", self._tool.finish, "Enter")))
        for box in (self.staining, self.channel, self.kind):
            box.activated.connect(self._on_change)
        for field in (self.diameter, self.positive, self.sensitivity):
            field.valueChanged.connect(self._on_change)
        controller.working.connect(self.refresh_if_seen)

    def _number(self, low: float, high: float, step: float) -> Any:
        box = QDoubleSpinBox()
        box.setRange(low, high)
        box.setSingleStep(step)
        box.setKeyboardTracking(False)
        box.lineEdit().returnPressed.connect(self.controller.finished_typing)
        return box

    @property
    def applies(self) -> bool:
        return self.controller.tool is self._tool

    def _on_change(self, *_: object) -> None:
        self._tool.settings = self._tool.settings.but(
            staining=[None, *Staining][self.staining.currentIndex()],
            channel=self.channel.currentText() if self.channel.currentIndex() > 0 else None,
            diameter=self.diameter.value() or None,
            positive=self.positive.value(),
            min_score=1 - self.sensitivity.value() / 100,
            points=self.kind.currentIndex() == 1,
        )
        self.controller.run_in_form(lambda: None)

    def refresh(self) -> None:
        channels = ["Any channel", *self.editor.image.channels]
        if channels != [self.channel.itemText(index) for index in range(self.channel.count())]:
            self.channel.clear()
            self.channel.addItems(channels)
            self._tool.settings = self._tool.settings.but(channel=None)
        self.channel.setVisible(len(channels) > 2)
        if self.diameter.suffix() != (unit := " µm" if self.editor.item.mpp else " px"):
            self.diameter.setSuffix(unit)
        job = self._tool.background
        self.summary.setText(job.status if job.running else self._tool.summary or "Choose where to look.")


class ReviewPanel(Panel):
    title = "Review"

    def __init__(self, controller: EditorController) -> None:
        super().__init__(controller)
        self.progress, self.current, self._least = label(), label(), label(wrap=False)
        self.score = slider(0, 100)
        self.score.valueChanged.connect(lambda value: controller.run(partial(self._set_min_score, value)))
        verdicts = row(
            controller.button("Accept (Y)", partial(decide, controller, accept=True)),
            controller.button("Reject (U)", partial(decide, controller, accept=False)),
            controller.button("Next (J)", partial(step, controller, 1)),
        )
        decide_all = partial(all_in_view, controller)
        in_view = row(
            controller.button("Accept all in view", partial(decide_all, accept=True), "Shift+Y"),
            controller.button("Reject all in view", partial(decide_all, accept=False), "Shift+U"),
        )
        column(
            self.progress, row(self._least, self.score), verdicts, in_view, self.current, None, parent=self
        )

    @property
    def applies(self) -> bool:
        document = self.editor.document
        waiting = any(document.count(name, "proposed") for name in document.items)
        return not isinstance(self.controller.tool, Detect) and (
            waiting or isinstance(self.controller.tool, ReviewTool)
        )

    def _set_min_score(self, percent: int) -> None:
        self.editor.min_score = percent / 100 if percent else -math.inf

    def refresh(self) -> None:
        editor, document = self.editor, self.editor.document
        shown, here = len(review.shown(editor)), len(editor.proposed)
        elsewhere = sum(document.count(name, "proposed") for name in document.items) - here
        counts = {
            "to review": shown,
            "hidden": here - shown,
            "done": document.count(editor.name, "reviewed"),
            "on other images": elsewhere,
        }
        words = [f"{count:,} {what}" for what, count in counts.items() if count or what == "to review"]
        self.progress.setText(" · ".join(words))
        self._least.setText(f"Score from {self.score.value() / 100:.2f}")
        shape = review.current(editor)
        self.current.setText(f"{review.describe(shape)}\nProposed by {shape.proposed_by}" if shape else "")

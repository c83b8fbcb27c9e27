"""The top of the dock: which image, the magnification, the tools and their settings."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from qtpy.QtCore import QSize, Qt
from qtpy.QtWidgets import QDoubleSpinBox, QGridLayout, QSizePolicy, QWidget

from goldseed.authoring.qt import dialogs
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.icons import icon
from goldseed.authoring.qt.widgets import button, choice, column, label, row, slider
from goldseed.authoring.tools import TOOLS, Brush, DrawingTool, Field, Wand
from goldseed.authoring.tools.figures import FIELD_AREAS

_OBJECTIVES = (2, 5, 10, 20, 40)
_ZOOMS = (0.25, 0.5, 1, 2, 4)
_TOOLS_ACROSS = 9


def _tool_button(controller: EditorController, kind: type[DrawingTool], ink: str) -> Any:
    widget = controller.button("", partial(controller.use, kind), f"{kind.title} ({kind.key})")
    widget.setIcon(icon(kind.title, ink))
    widget.setIconSize(QSize(20, 20))
    widget.setCheckable(True)
    widget.setAccessibleName(kind.title)
    return widget


def _grid(buttons: Iterable[Any]) -> Any:
    holder = QWidget()
    grid = QGridLayout(holder)
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(3)
    for index, widget in enumerate(buttons):
        grid.addWidget(widget, *divmod(index, _TOOLS_ACROSS))
    return holder


class Images(QWidget):
    """Next, previous, and how far the folder has come."""

    def __init__(self, controller: EditorController) -> None:
        super().__init__()
        self._controller, self._names = controller, list(controller.session.images)
        self._list, self.progress = choice(self._names), label(wrap=False)
        self._list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._list.activated.connect(
            lambda index: controller.run(lambda: controller.turn_to(self._names[index]))
        )
        back = controller.button("◀", lambda: controller.step(-1), "Previous image (Page Up)")
        forth = controller.button("▶", lambda: controller.step(1), "Next image (Page Down)")
        chooser = row(back, self._list, forth)
        chooser.layout().setStretch(1, 1)
        column(chooser, self.progress, parent=self)
        controller.changed.connect(self.refresh)

    def refresh(self) -> None:
        session, index = self._controller.session, self._names.index(self._controller.editor.name)
        drawn = sum(session.document.count(name) > 0 for name in self._names)
        signed = sum(map(session.sign_offs.stands, self._names))
        self._list.setCurrentIndex(index)
        self.progress.setText(
            f"{index + 1:,} of {len(self._names):,} · {drawn:,} drawn on · {signed:,} signed off"
        )


class Magnifications(QWidget):
    def __init__(self, controller: EditorController) -> None:
        super().__init__()
        self._controller = controller
        self.presets = [button("", partial(self._magnify, index)) for index in range(len(_OBJECTIVES))]
        fit = button("Fit", controller.view.fit, "The whole image (Home)")
        go = controller.button("Go to…", lambda: dialogs.go_to(controller), "A coordinate (G)")
        row(fit, *self.presets, go, parent=self)
        controller.changed.connect(self.refresh)

    def _magnify(self, index: int) -> None:
        self._controller.view.magnify((_OBJECTIVES if self._controller.editor.item.mpp else _ZOOMS)[index])

    def refresh(self) -> None:
        for preset, objective, zoom in zip(self.presets, _OBJECTIVES, _ZOOMS, strict=True):
            preset.setText(f"{objective}×" if self._controller.editor.item.mpp else f"{zoom:.0%}")


class Toolbox(QWidget):
    def __init__(self, controller: EditorController, ink: str) -> None:
        super().__init__()
        self._controller = controller
        self.buttons = {kind: _tool_button(controller, kind, ink) for kind in TOOLS}
        self._hint = label()
        self._hint.setObjectName("hint")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._size, self._tolerance = slider(2, 200), slider(2, 50)
        self._size.valueChanged.connect(self._set_size)
        self._tolerance.valueChanged.connect(partial(setattr, controller.tool_of(Wand), "tolerance"))
        self._settings = {
            Brush: row(label("Size"), self._size),
            Wand: row(label("Tolerance"), self._tolerance),
            Field: self._field_settings(controller.tool_of(Field)),
        }
        # A fixed height, so that the classes below do not jump when the tool changes.
        below = column(row(*self._settings.values()), self._hint)
        below.layout().setStretch(1, 1)
        below.setFixedHeight(62)
        column(_grid(self.buttons.values()), below, parent=self)
        controller.changed.connect(self.refresh)

    def _field_settings(self, field: Field) -> Any:
        area, outline = QDoubleSpinBox(), choice(["circle", "square"])
        area.setDecimals(3)
        area.lineEdit().returnPressed.connect(self._controller.finished_typing)
        area.setRange(0.001, 1000)
        area.setValue(field.area)
        area.setSuffix(" mm²")
        area.valueChanged.connect(partial(setattr, field, "area"))
        outline.activated.connect(lambda index: setattr(field, "round", index == 0))
        presets = [button(f"{preset:g}", partial(area.setValue, preset)) for preset in FIELD_AREAS]
        for preset in presets:
            preset.setStyleSheet("min-width: 36px")
        return row(*presets, area, outline)

    def _set_size(self, size: int) -> None:
        if isinstance(tool := self._controller.tool, Brush) and round(tool.size) != size:
            tool.resize(size / tool.size)

    def refresh(self) -> None:
        tool = self._controller.tool
        for kind, widget in self.buttons.items():
            widget.setChecked(type(tool) is kind)
        for settled, settings in self._settings.items():
            settings.setVisible(isinstance(tool, settled))
        self._hint.setText(f"{tool.title}: {tool.hint}")
        self._tolerance.setValue(round(self._controller.tool_of(Wand).tolerance))
        if isinstance(tool, Brush):
            self._size.setValue(round(tool.size))

"""Small parts that the panels share. None takes the keyboard, so that keys always reach the image."""

from __future__ import annotations

import html
from collections.abc import Callable, Sequence
from typing import Any

from qtpy.QtCore import QAbstractTableModel, Qt, QTimer
from qtpy.QtGui import QColor, QIcon, QPixmap
from qtpy.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QPushButton,
    QSlider,
    QTableView,
    QVBoxLayout,
    QWidget,
)

Cell = Callable[[Any, int], object]
"""Given a row's value and a column."""


def button(text: str, action: Callable[[], object], tip: str = "") -> Any:
    widget = QPushButton(text.replace("&", "&&"))
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setToolTip(tip)
    widget.clicked.connect(lambda: action())
    return widget


def label(text: str = "", *, wrap: bool = True) -> Any:
    """Plain text, so that a class called "<b>" is shown as it is."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    return widget


def choice(items: Sequence[str]) -> Any:
    widget = QComboBox()
    widget.addItems(items)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget


def slider(low: int, high: int) -> Any:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(low, high)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return widget


def swatch(color: str) -> Any:
    pixmap = QPixmap(12, 12)
    pixmap.fill(QColor(color))
    return QIcon(pixmap)


def _filled(layout: Any, parts: Sequence[Any], parent: Any) -> Any:
    holder = QWidget() if parent is None else parent
    holder.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(3)
    for part in parts:
        layout.addStretch() if part is None else layout.addWidget(part)
    return holder


def row(*parts: Any, parent: Any = None) -> Any:
    """Widgets side by side. None is a gap that stretches."""
    return _filled(QHBoxLayout(), parts, parent)


def column(*parts: Any, parent: Any = None) -> Any:
    return _filled(QVBoxLayout(), parts, parent)


def later(parent: Any, milliseconds: int, action: Callable[[], object]) -> Any:
    """A timer that fires once, however often it is started meanwhile."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(milliseconds)
    timer.timeout.connect(action)
    return timer


class _Model(QAbstractTableModel):
    def __init__(self, headings: Sequence[str], roles: dict[Any, Cell]) -> None:
        super().__init__()
        self.headings, self.roles = headings, roles
        self.rows: Sequence[Any] = ()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Any, role: Any = None) -> str | None:
        across = orientation == Qt.Orientation.Horizontal
        return self.headings[section] if across and role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Any, role: Any = None) -> object:
        cell = self.roles.get(role)
        return cell(self.rows[index.row()], index.column()) if cell else None


class Table(QTableView):
    """Shows a sequence of any length, and asks only for the cells that can be seen.

    Each column is as wide as its cells need, except `widest`, which takes the rest.
    """

    def __init__(self, columns: Sequence[str], widest: str, text: Cell, icon: Cell | None = None) -> None:
        super().__init__()
        roles = {Qt.ItemDataRole.DisplayRole: text}
        roles[Qt.ItemDataRole.ToolTipRole] = lambda row, column: f"<p>{html.escape(str(text(row, column)))}"
        if icon:
            roles[Qt.ItemDataRole.DecorationRole] = icon
        self._model = _Model(list(columns), roles)
        self.setModel(self._model)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(1)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setResizeContentsPrecision(50)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(columns.index(widest), QHeaderView.ResizeMode.Stretch)

    def show_rows(self, rows: Sequence[Any], current: int | None = None) -> None:
        scrolled, before = self.verticalScrollBar().value(), self.currentIndex().row()
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        if current is not None:
            self.selectRow(current)
        if current in (None, before):
            self.verticalScrollBar().setValue(scrolled)

    def on(self, signal: Any, action: Callable[[Any, int], object]) -> None:
        """Connect a signal such as `clicked` to what takes the row's value and the column."""
        signal.connect(lambda index: action(self._model.rows[index.row()], index.column()))

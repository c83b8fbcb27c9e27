"""Commands that ask something first."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qtpy.QtCore import Qt
from qtpy.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDockWidget,
    QFileDialog,
    QGridLayout,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QVBoxLayout,
)

from goldseed.authoring.measures import parse_place
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.widgets import label
from goldseed.authoring.storage import ChangedOnDiskError
from goldseed.gold import formats
from goldseed.gold.formats.core.format import Format

_KEY_COLUMNS = 3
_MOUSE = [
    ("Pan", "Right drag, Space"),
    ("Zoom", "Wheel"),
    ("Choose a class", "Its key"),
    ("Attribute values", "Ctrl+digit"),
]


def choose(parent: Any, question: str, *answers: str) -> str | None:
    """The answer that was given, of which the first is the default, or None for Cancel."""
    box = QMessageBox(QMessageBox.Icon.Question, "goldseed", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {box.addButton(answer, QMessageBox.ButtonRole.AcceptRole): answer for answer in answers}
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(next(iter(buttons)))
    box.exec()
    return buttons.get(box.clickedButton())


def form(parent: Any, title: str, *parts: Any) -> Any:
    """A dialog of some widgets above OK and Cancel."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    for part in (*parts, buttons):
        layout.addWidget(part)
    if first := dialog.findChild(QLineEdit):
        first.setFocus()
    return dialog


def save(controller: EditorController) -> str:
    try:
        controller.session.save()
    except ChangedOnDiskError as error:
        question = (
            f"{error.problem}.\n\nMerge keeps both sets of changes, and yours where they clash. "
            "Overwrite saves yours alone, and keeps the other as a .bak file."
        )
        answer = choose(controller.parent(), question, "Merge", "Overwrite")
        if answer is None:
            return "Not saved."
        if answer == "Merge":
            controller.session.merge()
        controller.session.save(overwrite=answer == "Overwrite")
    return f"Saved to {controller.session.files.target}"


def may_close(controller: EditorController) -> bool:
    """Offer to save what is unsaved, and end the session unless the curator cancels or saving fails."""
    controller.run(controller.put_down)
    session = controller.session
    answer = choose(controller.parent(), "Save your edits?", "Save", "Discard") if session.unsaved else None
    if answer == "Save":
        controller.run(lambda: save(controller))
    if session.unsaved and answer != "Discard":
        return False
    session.close(discard=answer == "Discard")
    return True


def export(controller: EditorController) -> str | None:
    parent, session = controller.parent(), controller.session
    filters = {f"{format.title} (*{format.ending})": format for format in formats.FORMATS.values()}
    name, chosen = QFileDialog.getSaveFileName(
        parent,
        "Export",
        str(session.files.target.parent),
        ";;".join(filters),
        options=QFileDialog.Option.DontConfirmOverwrite,  # the ending may yet be added
    )
    format = _format_for(parent, Path(name), filters[chosen]) if name else None
    if format is None:
        return None
    path = session.export_path(Path(name), format.name)
    if path.exists() and not choose(parent, f"{path.name} exists already.", "Replace"):
        return None
    written = session.export(path, format.name, replace=True)
    return f"Exported {format.title} to {written[0] if len(written) == 1 else path}"


def _format_for(parent: Any, path: Path, chosen: Format) -> Format | None:
    """An ending that was typed counts for more than the dialog's list of formats."""
    fitting = {form.title: form for form in formats.FORMATS.values() if form.ending == path.suffix.lower()}
    if chosen.title in fitting or not fitting:
        return chosen
    return fitting.get(choose(parent, f"Which format should {path.name} have?", *fitting) or "")


def sign_off(controller: EditorController) -> str | None:
    controller.put_down()
    session, editor = controller.session, controller.editor
    left = len(session.checker(editor.name).work().problems)
    known = next(reversed(session.sign_offs.signatures.values()), None)
    name = QLineEdit(known.name if known else "")
    everything = QCheckBox(f"All {len(session.images):,} images")
    name.setPlaceholderText("Your name")
    words = "This saves, and records your name and the date with a digest of the gold. A later edit voids it."
    words += f"\n\nThe checks still list {left:,} in {editor.name}." if left else ""
    parts = [label(words), name, *([everything] if len(session.images) > 1 else [])]
    dialog = form(controller.parent(), "Sign off", *parts)
    if not dialog.exec():
        return None
    session.sign_off(name.text(), session.images if everything.isChecked() else [editor.name])
    return f"Signed off by {name.text().strip()}"


def go_to(controller: EditorController) -> None:
    mpp = controller.editor.item.mpp
    prompt = "x, y in pixels" + (", or followed by µm or mm" if mpp else "")
    text, given = QInputDialog.getText(controller.parent(), "Go to", prompt)
    if given:
        controller.view.centre_on(*parse_place(text, controller.editor.item))


def toggle_layers(window: Any, shown: bool | None = None) -> None:
    """Show or hide napari's own list of layers and their controls."""
    docks = [window.findChild(QDockWidget, name) for name in ("layer controls", "layer list")]
    for dock in filter(None, docks):
        dock.setVisible(not dock.isVisible() if shown is None else shown)
    if all(docks):
        window.resizeDocks(docks, [window.height() // 2] * 2, Qt.Orientation.Vertical)


def show_keys(controller: EditorController, rows: list[tuple[str, str]]) -> None:
    dialog = QDialog(controller.parent())
    dialog.setWindowTitle("Keys")
    grid, rows = QGridLayout(dialog), rows + _MOUSE
    grid.setHorizontalSpacing(18)
    length = -(-len(rows) // _KEY_COLUMNS)
    for index, (title, keys) in enumerate(rows):
        strong = label(keys, wrap=False)
        strong.setStyleSheet("font-weight: bold")
        grid.addWidget(strong, index % length, 2 * (index // length), Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(title, wrap=False), index % length, 2 * (index // length) + 1)
    dialog.show()

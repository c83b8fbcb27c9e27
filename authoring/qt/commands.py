"""Every command with its key: the one table behind the menus, the keyboard and the list of keys."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from goldseed.authoring import refining, review
from goldseed.authoring.qt import dialogs, proposing
from goldseed.authoring.qt.controller import EditorController
from goldseed.authoring.qt.overlay import Overlay
from goldseed.authoring.tools import TOOLS, Brush

_PAN_SHARE = 0.8
"""An arrow key moves by so much of the screen, so that a slide can be swept with nothing missed."""


class Command(NamedTuple):
    menu: str
    """Empty for one that only has a key."""
    title: str
    keys: tuple[str, ...]
    action: Callable[[], object]
    is_on: Callable[[], bool] | None = None
    """For one that switches something on and off."""


def _switch(menu: str, title: str, keys: tuple[str, ...], owner: object, name: str) -> Command:
    def is_on() -> bool:
        return bool(getattr(owner, name))

    return Command(menu, title, keys, lambda: setattr(owner, name, not is_on()), is_on)


def commands(controller: EditorController, overlay: Overlay) -> list[Command]:
    table = [
        *_unlisted(controller),
        *_gold_menu(controller),
        *_edit_menu(controller),
        *_view_menu(controller, overlay),
        *_review_menu(controller),
    ]
    table.append(Command("View", "Keys…", ("F1",), lambda: dialogs.show_keys(controller, key_rows(table))))
    return table


def _unlisted(controller: EditorController) -> list[Command]:
    editor, view = controller.editor, controller.view

    def escape() -> None:
        editor.selection = editor.selection if controller.tool.busy else []
        controller.tool.cancel()

    def resize(factor: float) -> None:
        (controller.tool if isinstance(controller.tool, Brush) else controller.tool_of(Brush)).resize(factor)

    def pan(x: int, y: int) -> None:
        view.pan(x * _PAN_SHARE * view.viewport.width, y * _PAN_SHARE * view.viewport.height)

    return [
        *(Command("", tool.title, (tool.key,), partial(controller.use, tool)) for tool in TOOLS),
        Command("", "Finish the outline", ("Return", "Enter"), lambda: controller.tool.finish()),
        Command("", "Cancel, or select nothing", ("Esc",), escape),
        Command("", "Smaller brush", ("[",), partial(resize, 0.8)),
        Command("", "Larger brush", ("]",), partial(resize, 1.25)),
        Command("", "Sweep left", ("Left",), partial(pan, -1, 0)),
        Command("", "Sweep right", ("Right",), partial(pan, 1, 0)),
        Command("", "Sweep up", ("Up",), partial(pan, 0, -1)),
        Command("", "Sweep down", ("Down",), partial(pan, 0, 1)),
    ]


def _gold_menu(controller: EditorController) -> list[Command]:
    return [
        Command("Gold", "Save", ("Ctrl+S",), partial(dialogs.save, controller)),
        Command("Gold", "Export…", (), partial(dialogs.export, controller)),
        Command("Gold", "Sign off…", (), partial(dialogs.sign_off, controller)),
        Command("Gold", "Copy to a Labels layer", (), partial(proposing.to_labels, controller)),
        Command("Gold", "Next image", ("PgDown", "N"), partial(controller.step, 1)),
        Command("Gold", "Previous image", ("PgUp", "Shift+N"), partial(controller.step, -1)),
    ]


def _edit_menu(controller: EditorController) -> list[Command]:
    editor, view = controller.editor, controller.view

    def unfinished_first(action: Callable[[], object]) -> Callable[[], object]:
        return lambda: controller.tool.back() if controller.tool.busy else action()

    def redo() -> str | None:
        return None if controller.tool.busy else editor.redo()

    def paste() -> None:
        refining.paste(editor, controller.tool.pointer.xy if controller.tool.pointer else None)

    def select_all() -> None:
        editor.select(editor.index.shapes().where(lambda shape: shape.label not in editor.hidden))

    return [
        Command("Edit", "Undo", ("Ctrl+Z",), unfinished_first(editor.undo)),
        Command("Edit", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), redo),
        Command("Edit", "Delete", ("Backspace", "Del"), unfinished_first(editor.delete)),
        Command("Edit", "Copy", ("Ctrl+C",), partial(refining.copy, editor)),
        Command("Edit", "Paste", ("Ctrl+V",), paste),
        Command("Edit", "Paste in place", ("Ctrl+Shift+V",), partial(refining.paste, editor)),
        Command("Edit", "Select all", ("Ctrl+A",), select_all),
        Command("Edit", "Set class", ("C",), editor.classify),
        Command("Edit", "Merge", ("Shift+M",), editor.merge),
        Command("Edit", "Subtract", ("Shift+S",), editor.subtract),
        Command("Edit", "Fill holes", ("Shift+H",), editor.fill_holes),
        Command("Edit", "Separate parts", ("Shift+X",), editor.separate),
        Command("Edit", "Smooth", ("Shift+R",), lambda: refining.smooth(editor, view.viewport.step)),
        Command("Edit", "Simplify", ("Shift+I",), lambda: refining.simplify(editor, view.viewport.step)),
        Command("Edit", "Remove fragments", ("Shift+F",), partial(refining.remove_fragments, editor)),
        _switch("Edit", "Stop at other classes", ("Shift+B",), editor, "stops"),
        Command("Edit", "Tag the image with this class", (), editor.tag),
    ]


def _view_menu(controller: EditorController, overlay: Overlay) -> list[Command]:
    editor, view = controller.editor, controller.view

    def toggle_layers() -> None:
        dialogs.toggle_layers(overlay.window())

    return [
        _switch("View", "Show shapes", ("A",), view.layer, "visible"),
        _switch("View", "Fill shapes", ("F",), view, "filled"),
        _switch("View", "Show class names", ("Shift+A",), view, "named"),
        Command("View", "Next stain alone", ("Shift+D",), view.next_stain),
        Command("View", "Zoom in", ("+", "="), lambda: view.magnify(view.magnification * 2)),
        Command("View", "Zoom out", ("-",), lambda: view.magnify(view.magnification / 2)),
        Command("View", "Whole image", ("Home",), view.fit),
        Command("View", "Zoom to the selection", ("Z",), lambda: controller.go_to(editor.selected.bounds)),
        Command("View", "Go to…", ("G",), partial(dialogs.go_to, controller)),
        _switch("View", "Minimap", (), overlay.minimap, "wanted"),
        Command("View", "Channels and contrast", ("Shift+C",), toggle_layers),
    ]


def _review_menu(controller: EditorController) -> list[Command]:
    decide = partial(proposing.decide, controller)
    step = partial(proposing.step, controller)
    all_in_view = partial(proposing.all_in_view, controller)
    return [
        Command("Review", "Accept", ("Y",), partial(decide, accept=True)),
        Command("Review", "Reject", ("U",), partial(decide, accept=False)),
        Command("Review", "Next proposal", ("J",), partial(step, 1)),
        Command("Review", "Previous proposal", ("Shift+J",), partial(step, -1)),
        Command("Review", "Accept all in view", ("Shift+Y",), partial(all_in_view, accept=True)),
        Command("Review", "Reject all in view", ("Shift+U",), partial(all_in_view, accept=False)),
        Command("Review", "Propose a file…", (), partial(proposing.from_file, controller)),
        Command("Review", "Propose a napari layer", (), partial(proposing.from_layer, controller)),
        Command("Review", "Discard this image's proposals", (), partial(review.discard, controller.editor)),
    ]


def key_rows(table: list[Command]) -> list[tuple[str, str]]:
    return [(command.title.rstrip("…"), ", ".join(command.keys)) for command in table if command.keys]

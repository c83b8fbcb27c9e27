"""Runs `seed` as it is, except that the window answers Python expressions that arrive on stdin."""

import json
import os
import runpy
import sys
import traceback
from pathlib import Path

from qtpy.QtCore import QPoint, QSocketNotifier, QTimer
from qtpy.QtWidgets import QAbstractButton, QApplication, QLineEdit

from goldseed.authoring.qt.window import Window
from goldseed.authoring.tools import Segment
from goldseed.cli import main

replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
run = Window.run


def middle(widget, rect=None):
    at = widget.mapToGlobal((rect or widget.rect()).center())
    return at.x(), at.y()


def button(text, within=None):
    """The visible button with the shortest title that begins so. In an open dialog, if there is one."""
    within = within or QApplication.activeModalWidget()
    widgets = within.findChildren(QAbstractButton) if within else QApplication.allWidgets()
    visible = [widget for widget in widgets if isinstance(widget, QAbstractButton) and widget.isVisible()]
    titled = [widget for widget in visible if widget.text().replace("&", "").startswith(text)]
    return middle(min(titled, key=lambda widget: len(widget.text()))) if titled else None


def entry(text):
    menu = QApplication.activePopupWidget()
    return next(
        middle(menu, menu.actionGeometry(action))
        for action in menu.actions()
        if action.text().startswith(text)
    )


def cell(table, row, column=0):
    return middle(table.viewport(), table.visualRect(table.model().index(row, column)))


def cells(table):
    model = table.model()
    return [[model.index(i, j).data() for j in range(model.columnCount())] for i in range(model.rowCount())]


def use_standin_sam(controller):
    standin = runpy.run_path(str(Path(__file__).with_name("standin_sam.py")))["DarkThings"]
    controller.tool_of(Segment).segmenter.model = standin()


def run_and_answer(window):
    workbench = window.workbench
    names = {
        **globals(),
        **{name: getattr(workbench, name) for name in ("controller", "overlay", "panels", "tabs")},
        **{name: getattr(workbench.controller, name) for name in ("editor", "view", "session", "document")},
        "QLineEdit": QLineEdit,
        "QTimer": QTimer,
        "window": window,
        "workbench": workbench,
        "corner": lambda: workbench.overlay.mapToGlobal(QPoint(0, 0)).toTuple(),
    }

    def answer():
        line = sys.stdin.readline()
        if not line:
            os._exit(1)
        # `sync` handles waiting events. A click among them may open a dialog, and not return until it closes.
        waiting, dialog = QTimer(), QApplication.activeModalWidget()

        def reply(**fields):
            if waiting.isActive():
                waiting.stop()
                print(json.dumps(fields, default=str), file=replies, flush=True)

        def reply_if_held_up():
            if QApplication.activeModalWidget() not in (None, dialog):
                reply(value=None)

        waiting.timeout.connect(reply_if_held_up)
        waiting.start(20)
        try:
            reply(value=eval(json.loads(line), names))
        except Exception:
            reply(error=traceback.format_exc())

    notifier = QSocketNotifier(0, QSocketNotifier.Type.Read)
    notifier.activated.connect(answer)
    run(window)


Window.run = run_and_answer
main()

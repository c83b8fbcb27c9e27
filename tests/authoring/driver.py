"""A curator's hands: real mouse and key events, sent through the X server to the real window."""

import json
import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from goldseed.authoring.viewport import Viewport

PATIENCE = 240
SCREEN = (1366, 768)


@contextmanager
def virtual_screen(xvfb):
    """Yields the name of a display that is ready."""
    read, write = os.pipe()
    command = [xvfb, "-displayfd", str(write), "-screen", "0", "{}x{}x24".format(*SCREEN), "-nolisten", "tcp"]
    with subprocess.Popen([*command, "-noreset"], pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        try:
            with os.fdopen(read) as stream:
                yield f":{int(stream.readline())}"
        finally:
            server.terminate()


class Driver:
    def __init__(self, display, folder, *arguments, **environment):
        self.display, self.log = display, Path(folder) / "window.log"
        settings = {"NAPARI_CONFIG": str(Path(folder) / "napari.yaml"), "QT_QPA_PLATFORM": "xcb"}
        self.environment = os.environ | settings | {"DISPLAY": display} | environment
        command = [sys.executable, "-P", Path(__file__).with_name("host.py"), "draw", *arguments]
        with self.log.open("w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self.process = subprocess.Popen(command, cwd=folder, env=self.environment, text=True, **pipes)

    def __enter__(self):
        try:
            self.focus()
            self.rest()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, kind, *_):
        if kind:
            ImageGrab.grab(xdisplay=self.display).save(self.log.with_suffix(".png"))
        self.kill()
        assert kind or "Traceback" not in self.log.read_text(), self.log.read_text()

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def ask(self, expression):
        print(json.dumps(expression), file=self.process.stdin, flush=True)
        ready = select.select([self.process.stdout], [], [], PATIENCE)[0]
        line = ready and self.process.stdout.readline()
        assert line, f"no answer to {expression}\n{self.log.read_text()}"
        reply = json.loads(line)
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def until(self, expression, patience=30):
        deadline = time.monotonic() + patience
        while not (value := self.ask(expression)):
            assert time.monotonic() < deadline, f"never true: {expression}\n{self.log.read_text()}"
            time.sleep(0.02)
        return value

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)

    def send(self, *words):
        """Returns once the window has handled the events: `sync` is a round trip to the X server."""
        self.xdotool(*words)
        self.ask("QApplication.instance().sync()")

    def focus(self, window="window.main"):
        """There is no window manager to hand the keyboard over."""
        self.until(f"{window} is not None and {window}.isVisible()")
        self.ask("QApplication.instance().sync()")
        self.xdotool("windowfocus", self.ask(f"int({window}.winId())"))
        self.until(f"{window}.isActiveWindow()")

    def dialog(self):
        self.focus("QApplication.activeModalWidget()")

    def leave_dialog(self):
        self.until("QApplication.activeModalWidget() is None")
        self.focus()

    def rest(self):
        self.until("controller.is_idle")

    @property
    def viewport(self):
        return Viewport(*self.ask("view.viewport"))

    def on_screen(self, *places):
        """The canvas's pixels for the image's."""
        self.rest()
        return self.viewport.to_screen(places).round().tolist()

    def hover(self, x, y):
        """Positions are the canvas's pixels."""
        left, top = self.ask("corner()")
        self.send("mousemove", left + round(x), top + round(y))

    def key(self, *keys):
        for key in keys:
            self.send("key", key)

    def type(self, text):
        """Type a line and press Enter."""
        self.send("type", text)
        self.key("Return")

    @contextmanager
    def holding(self, key):
        self.send("keydown", key)
        yield
        self.send("keyup", key)

    def click(self, *places):
        for place in places:
            self.hover(*place)
            self.send("click", 1)

    def double_click(self, place):
        self.hover(*place)
        self.send("click", "--repeat", 2, "--delay", 1, 1)

    def drag(self, *places, button=1):
        self.hover(*places[0])
        self.send("mousedown", button)
        for place in places[1:]:
            self.hover(*place)
        self.send("mouseup", button)

    def press(self, expression):
        """Click what an expression such as `button("Save")` locates on the screen."""
        self.rest()
        self.send("mousemove", *self.until(expression), "click", 1)

    def choose(self, menu, title):
        self.press(f"button({menu + ' ▾'!r})")
        self.until("QApplication.activePopupWidget() is not None")
        self.send("mousemove", *self.ask(f"entry({title!r})"), "click", 1)

    def open_tab(self, title):
        self.press(f"middle(tabs.tabBar(), tabs.tabBar().tabRect(tabs.indexOf(panels[{title!r}])))")

    def screenshot(self):
        self.rest()
        self.ask("(overlay.parent().repaint(), QApplication.instance().sync())")
        return ImageGrab.grab(xdisplay=self.display)

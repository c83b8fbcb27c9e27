"""Chromium, logged in to Label Studio as the solver."""

import os
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from goldseed.gold.shapes import ShapeType

PATIENCE_MS = 120_000
expect.set_options(timeout=PATIENCE_MS)

_LAID_OUT = """size => {
    const picture = [...document.querySelectorAll('.lsf-main-view img')]
        .find(img => img.naturalWidth == size[0] && img.naturalHeight == size[1]);
    const canvas = document.querySelector('.lsf-main-view .konvajs-content');
    if (!picture || !canvas) return false;
    const [shown, drawn] = [picture, canvas].map(part => part.getBoundingClientRect());
    const agrees = key => Math.abs(shown[key] - drawn[key]) < 2;
    return drawn.width > 100 && ['x', 'y', 'width', 'height'].every(agrees);
}"""
"""Whether the picture has loaded and the canvas covers it. Until then, a drag lands elsewhere."""


@contextmanager
def solvers_page(chromium, access, height=900):
    """A page at the project's table of tasks. The browser can resolve no name, so it stays on loopback."""
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=[*offline, "--no-proxy-server"], chromium_sandbox=os.geteuid() != 0
        )
        page = browser.new_page(viewport={"width": 1440, "height": height})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(access.url)
        page.fill("#email", access.login)
        page.fill("#password", access.password)
        page.keyboard.press("Enter")
        page.locator(".lsf-table-row").first.wait_for()
        yield page
        browser.close()


def open_task(page, row=0):
    page.locator(".lsf-table-row").nth(row).click(position={"x": 250, "y": 20})
    page.locator(".lsf-main-view").wait_for()


def save(page, button):
    """Press Submit or Update, and wait until the server has the annotation."""
    with page.expect_response(lambda reply: "/annotations" in reply.url and reply.request.method != "GET"):
        page.get_by_text(button, exact=True).click()


class Picture:
    """The editor's picture, for mouse moves in the picture's own pixels."""

    def __init__(self, page, size):
        self.page, self.size = page, size
        self.canvas = page.locator(".lsf-main-view .konvajs-content")
        self.regions = page.locator(".lsf-outliner-item")
        page.wait_for_function(_LAID_OUT, arg=size)
        self.canvas.hover()  # waits until the layout has settled

    def _on_screen(self, x, y):
        box = self.canvas.bounding_box()
        return box["x"] + x * box["width"] / self.size[0], box["y"] + y * box["height"] / self.size[1]

    def click(self, x, y):
        self.page.mouse.move(*self._on_screen(x, y), steps=2)
        self.page.mouse.click(*self._on_screen(x, y), delay=50)

    def drag(self, x0, y0, x1, y1):
        self.page.mouse.move(*self._on_screen(x0, y0))
        self.page.mouse.down()
        self.page.mouse.move(*self._on_screen(x1, y1), steps=5)
        self.page.mouse.up()

    def choose(self, label):
        self.page.locator(".lsf-label").filter(has_text=label).first.click()

    def draw(self, shape):
        """Add a box or a point, on top of whatever lies there, and wait until the editor lists it."""
        count = self.regions.count()
        self.choose(shape.label)
        expect(self.page.locator(".lsf-label_selected")).to_contain_text(shape.label)
        self.page.keyboard.down("ControlOrMeta")
        self.click(*shape.points[0]) if shape.type is ShapeType.POINT else self.drag(*shape.bounds)
        self.page.keyboard.up("ControlOrMeta")
        expect(self.regions).to_have_count(count + 1)
        expect(self.page.locator(".lsf-label_selected")).to_have_count(0)

    def select(self, row):
        self.regions.nth(row).click()
        expect(self.page.locator(".lsf-tree-node-selected")).to_have_count(1)

    def delete(self, row):
        count = self.regions.count()
        self.select(row)
        self.page.keyboard.press("Backspace")
        expect(self.regions).to_have_count(count - 1)

    def relabel(self, row, label):
        self.select(row)
        self.choose(label)
        expect(self.regions.nth(row)).to_contain_text(label)
        self.page.keyboard.press("u")  # unselect
        expect(self.page.locator(".lsf-tree-node-selected")).to_have_count(0)

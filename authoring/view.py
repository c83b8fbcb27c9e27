"""napari's layers and camera as a view of the editor. The layer that shows shapes is never replaced."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from goldseed.authoring import painter, palette, stains
from goldseed.authoring.editor import Editor
from goldseed.authoring.edits import Edit
from goldseed.authoring.measures import MPP_AT_1X
from goldseed.authoring.painter import Color, Style
from goldseed.authoring.pyramid import Pyramid
from goldseed.authoring.shape_index import ShapeIndex
from goldseed.authoring.viewport import Viewport
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError, warn
from goldseed.gold.geometry import Bounds, Floats
from goldseed.gold.labels import Label
from goldseed.gold.shapes import Shapes

_MOST_PATCHES = 16
_MOST_NAMES, _ROOM_FOR_A_NAME = 160, 45
_BEHIND_PREVIEW: Color = (30, 30, 30)
_TRANSFORMS = ("affine", "rotate", "scale", "shear", "translate")
_SMALLEST_VIEW = 160
"""Image pixels. Going to a shape shows at least so many around it."""


class View:
    def __init__(self, viewer: Any, editor: Editor) -> None:
        self.viewer, self.editor, self.camera = viewer, editor, viewer.scene.camera
        self.density = 1.0
        """Device pixels to a logical one."""
        self.filled = False
        self.preview: ShapeIndex | None = None
        """Shown filled, in the colours of its classes, while the gold is shown dark."""
        self.versions: list[tuple[ShapeIndex, Color]] = []
        self.drafted: ShapeIndex | None = None
        """A tool's preview, which is shown in the place of the proposals."""
        self.named = False
        self.names: list[tuple[float, float, str]] = []
        """While `named`: the place and class of each shape in view that has room for a word."""
        self.stain: tuple[str, str] | None = None
        """The one that is shown alone, and the one that it is separated from."""
        self.layer: Any = None
        self.image_layers: list[Any] = []
        self.name = ""
        self.on_transform: Callable[[], object] = lambda: None
        """Called when something moves, turns or scales an image layer. `refresh` puts it back."""
        self._canvas_place: Floats = np.eye(3)
        self._kind: object = None
        self._painted: object = None
        self._selection: set[str] = set()
        self._damaged: list[Bounds] = []
        editor.document.listeners.append(self._on_edit)
        self.show_image()

    @staticmethod
    def to_world(x: float, y: float) -> tuple[float, float]:
        """napari's world is rows and columns, counted from the first pixel's centre and not its corner."""
        return y - 0.5, x - 0.5

    @property
    def viewport(self) -> Viewport:
        """In logical screen pixels, as the mouse counts them."""
        (height, width), (row, column) = self.viewer.canvas.size, self.camera.center[-2:]
        step = 1 / self.camera.zoom
        return Viewport(column + 0.5 - step * width / 2, row + 0.5 - step * height / 2, step, width, height)

    @property
    def magnification(self) -> float:
        """That of an objective or, where microns are not known, screen pixels to an image pixel."""
        mpp = self.editor.item.mpp
        return float(self.camera.zoom * (MPP_AT_1X / mpp if mpp else 1))

    def magnify(self, magnification: float) -> None:
        self.camera.zoom *= magnification / self.magnification

    def centre_on(self, x: float, y: float) -> None:
        self.camera.center = (0, *self.to_world(x, y))

    def pan(self, dx: float, dy: float) -> None:
        """Move the view by screen pixels."""
        viewport = self.viewport
        self.centre_on(*viewport.to_image(viewport.width / 2 + dx, viewport.height / 2 + dy))

    def frame(self, bounds: Bounds, room: float = 1.6) -> None:
        x0, y0, x1, y1 = bounds
        height, width = self.viewer.canvas.size
        sides = np.maximum([(x1 - x0) * room, (y1 - y0) * room], _SMALLEST_VIEW)
        self.camera.zoom = float(min(max(width, 1) / sides[0], max(height, 1) / sides[1]))
        self.centre_on((x0 + x1) / 2, (y0 + y1) / 2)

    def fit(self) -> None:
        self.frame(self.editor.frame.bounds, 1.03)

    def show_image(self) -> None:
        """Show the editor's image in the place of the last, in the same layers if it is of the same kind."""
        image = self.editor.image
        self.name, self.pyramid = self.editor.name, Pyramid(image)
        kind = image.channels, self.pyramid.dtype, len(self.pyramid.levels) > 1
        if kind == self._kind and all(layer in self.viewer.layers for layer in self.image_layers):
            self._refill()
        else:
            self._rebuild()
        self._kind, self._selection, self._painted = kind, set(), None
        self.fit()

    def _refill(self) -> None:
        """This is far quicker than new layers."""
        width, height, _ = self.pyramid.levels[-1]
        for layer, (data, settings, _) in zip(self.image_layers, self._pixel_layers(), strict=True):
            layer.corner_pixels = np.array([[0, 0], [height - 1, width - 1]])  # napari keeps the old view's
            layer.data, layer.name, layer.metadata = data, settings["name"], settings["metadata"]
            if limits := settings.get("contrast_limits"):
                layer.reset_contrast_limits_range()
                layer.contrast_limits, layer.colormap = limits, settings["colormap"]

    def _rebuild(self) -> None:
        self._remove(self.image_layers)
        if self.layer is None:
            self.layer = self.viewer.add_image(np.zeros((4, 4, 4), np.uint8), name="Gold", rgb=True)
        self.image_layers = []
        for position, (data, settings, _) in enumerate(self._pixel_layers()):
            layer = self.viewer.add_image(data, **settings)
            self.image_layers.append(layer)
            self.viewer.layers.move(len(self.viewer.layers) - 1, position)
            for name in _TRANSFORMS:
                getattr(layer.events, name).connect(lambda event: self.on_transform())

    def close(self, *, keep_image: bool = False) -> None:
        self.on_transform = lambda: None
        self.editor.document.listeners.remove(self._on_edit)
        self._remove([self.layer] if keep_image else [*self.image_layers, self.layer])

    def _remove(self, layers: Iterable[Any]) -> None:
        for layer in layers:
            if layer in self.viewer.layers:
                self.viewer.layers.remove(layer)

    def _on_edit(self, edit: Edit, inverse: Edit) -> None:
        for change in (*edit.changes, *inverse.changes):
            if change.item == self.name:
                self._damage(change.put)

    def _damage(self, shapes: Shapes) -> None:
        if (bounds := shapes.bounds) is not None:
            self._damaged.append(bounds)

    def _indexes(self) -> list[tuple[ShapeIndex, Style]]:
        editor, density = self.editor, round(self.density)
        plain = Style({label.name: label for label in editor.document.labels}, editor.hidden, density=density)
        gold = plain._replace(selected=tuple(editor.selection), filled=self.filled)
        indexes = [(editor.index, gold)]
        if self.preview is not None:
            dark = gold._replace(color=_BEHIND_PREVIEW, filled=False)
            indexes = [(editor.index, dark), (self.preview, plain._replace(filled=True))]
        proposed = editor.proposed if self.drafted is None else self.drafted
        if proposed.names:
            labels = _with_proposed(editor.document.labels, tuple(proposed.names))
            current = (editor.proposal,) if editor.proposal in proposed else ()
            min_score = editor.min_score if self.drafted is None else -np.inf
            indexes.append(
                (proposed, plain._replace(labels=labels, selected=current, dashed=True, min_score=min_score))
            )
        return indexes + [(index, plain._replace(color=color, hidden=())) for index, color in self.versions]

    def _canvas(self) -> Viewport:
        """The part of the screen that has anything to show, in device pixels."""
        left, top, step, width, height = self.viewport
        screen = Viewport(left, top, step / self.density, *(round(n * self.density) for n in (width, height)))
        # No larger than need be, or napari's own "reset view" would fit the screen to itself.
        frame, drawn = self.editor.frame.bounds, self.editor.index.extent
        extent = (*np.minimum(frame[:2], drawn[:2]), *np.maximum(frame[2:], drawn[2:]))
        x, y, width, height = screen.block(extent, painter.MARGIN)
        return screen.crop(x, y, max(width, 4), max(height, 4))

    def refresh(self) -> None:
        """Bring the layers up to date: all of the view if it has moved, or else the patches that changed."""
        self._keep_upright()
        if self.layer not in self.viewer.layers:
            self.viewer.add_layer(self.layer)
        if self.name != self.editor.name:
            self.show_image()
        selection = {*self.editor.selection, self.editor.proposal}
        for ids in (selection - self._selection, self._selection - selection):
            for index in (self.editor.index, self.editor.proposed):
                self._damage(index.shapes(index.slots(id for id in ids if id in index)))
        self.editor.in_view = self.viewport.bounds
        self.names = self._names() if self.named and self.layer.visible else []
        canvas, indexes = self._canvas(), self._indexes()
        state = canvas, [(index, style._replace(selected=())) for index, style in indexes]
        if state != self._painted or len(self._damaged) > _MOST_PATCHES:
            self._paint_all(canvas, indexes)
        elif self._damaged:
            self._paint_patches(canvas, indexes)
        self._painted, self._selection, self._damaged = state, selection, []

    def _names(self) -> list[tuple[float, float, str]]:
        viewport, index = self.viewport, self.editor.index
        rows = index.rows[index.within(viewport.bounds)]
        widths = (rows["bounds"][:, 2] - rows["bounds"][:, 0]) / viewport.step
        roomy = (widths >= _ROOM_FOR_A_NAME) | (len(rows) <= _MOST_NAMES / 4)
        names = []
        for shape in rows["shape"][roomy][np.argsort(-widths[roomy])[:_MOST_NAMES]]:
            seen = shapely.clip_by_rect(geo.repair(shape.geometry), *viewport.bounds)
            if shape.label not in self.editor.hidden and not seen.is_empty:
                names.append((*geo.point_inside(seen), shape.name or shape.label or "(no class)"))
        return names

    def next_stain(self) -> str:
        """Show haematoxylin alone, then the other stain alone, and then both again."""
        image = self.editor.image
        if image.channels:
            raise InputError("This image has channels and no stains", "Shift+C shows them.")
        if self.stain is None:
            left, top, step, width, height = self.viewport
            picture = image.region(round(left), round(top), width // 2, height // 2, 2 * step)
            is_dab = stains.guess_staining(image, picture) is stains.Staining.HDAB
            self.stain = "haematoxylin", "DAB" if is_dab else "eosin"
        else:
            self.stain = self.stain[::-1] if self.stain[0] == "haematoxylin" else None
        self.image_layers[0].data = self._pixel_layers()[0][0]
        return f"Showing {self.stain[0]} alone." if self.stain else "Showing all stains."

    def _pixel_layers(self) -> list[tuple[Any, dict[str, Any], str]]:
        layers = self.pyramid.layers()
        if self.stain is None or self.editor.image.channels:
            return layers
        ((data, settings, kind),) = layers
        if settings["multiscale"]:
            return [([stains.StainArray(level, *self.stain) for level in data], settings, kind)]
        return [(stains.alone(data, *self.stain), settings, kind)]

    def _keep_upright(self) -> None:
        """In a view that napari has flipped, transposed or tiled, strokes would land in the wrong place."""
        dims, grid = self.viewer.dims, self.viewer.canvas.grid
        order, facing = tuple(range(dims.ndim)), ("down", "right")
        if (dims.ndisplay, dims.order, self.camera.orientation2d, grid.enabled) != (2, order, facing, False):
            dims.ndisplay, dims.order, self.camera.orientation2d, grid.enabled = 2, order, facing, False
            warn("The view stays flat and upright while gold is drawn.")
            self.fit()
        for layer in (*self.image_layers, self.layer):
            wanted = self._canvas_place if layer is self.layer else np.eye(3)
            if not np.allclose(_transform_of(layer), wanted, rtol=1e-9, atol=1e-6):
                layer.scale, layer.translate, layer.rotate, layer.shear = (1, 1), (0, 0), 0, (0.0,)
                layer.affine = wanted
                warn("The image stays in its place while gold is drawn.")

    def _paint_all(self, canvas: Viewport, indexes: list[tuple[ShapeIndex, Style]]) -> None:
        row, column = self.to_world(*canvas.to_image(0.5, 0.5))
        self.layer.data = painter.paint(indexes, canvas)
        self._canvas_place = np.array([[canvas.step, 0, row], [0, canvas.step, column], [0, 0, 1]])
        self.layer.affine = self._canvas_place

    def _paint_patches(self, canvas: Viewport, indexes: list[tuple[ShapeIndex, Style]]) -> None:
        margin = painter.MARGIN * round(self.density)
        for x, y, width, height in {canvas.block(bounds, margin) for bounds in self._damaged}:
            if width and height:
                patch = painter.paint(indexes, canvas.crop(x, y, width, height))
                self.layer.data[y : y + height, x : x + width] = patch
        self.layer.refresh(thumbnail=False, extent=False)


@lru_cache(maxsize=4)
def _with_proposed(labels: tuple[Label, ...], names: tuple[str, ...]) -> dict[str, Label]:
    """The classes by name, with colours also for those that only proposals have."""
    return {label.name: label for label in palette.with_classes(labels, names)}


def _transform_of(layer: Any) -> Floats:
    """All of a flat layer's transforms, as one matrix."""
    origin, *ends = (layer.data_to_world(pixel)[-2:] for pixel in ((0, 0), (1024, 0), (0, 1024)))
    return np.vstack([np.c_[np.subtract(ends, origin).T / 1024, origin], (0, 0, 1)])

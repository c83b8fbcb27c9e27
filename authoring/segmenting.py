"""Outlines from clicks and boxes, by Segment Anything 2. It needs the extra `sam`."""

from __future__ import annotations

import math
from collections import deque
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from goldseed.authoring import reshaping
from goldseed.gold import geometry as geo
from goldseed.gold.errors import InputError
from goldseed.gold.geometry import Bounds, Geometry
from goldseed.gold.images import ImageFile
from goldseed.gold.masks import trace
from goldseed.gold.shapes import Shape
from goldseed.gold.source import Progress, Rgb, silent

DEFAULT_MODEL = "facebook/sam2.1-hiera-tiny"
_SIDE = 1024
"""Of the square picture that the model sees."""
_MEAN, _DEVIATION = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32)
_VIEWS_KEPT = 6
_MOST_ZOOM, _LEAST_SHOWN = 2.0, 0.85
"""An encoded view serves until the curator zooms in by more than this, or it holds less of the screen."""
_SPECK = 0.03
"""Parts and holes that are smaller, as a share of the largest part, are noise."""


class Prompt(NamedTuple):
    """In image pixels."""

    box: Bounds | None = None
    clicks: tuple[tuple[float, float, bool], ...] = ()
    """x, y, and whether the place is part of the object."""

    @property
    def extent(self) -> Geometry:
        corners = np.reshape(self.box or (), (-1, 2)).tolist()
        return shapely.MultiPoint([*corners, *(click[:2] for click in self.clicks)])


class _View(NamedTuple):
    path: Path
    bounds: Bounds
    encoded: Any


class SamModel:
    """The network itself. Its coordinates are those of a square picture of `_SIDE` pixels."""

    def __init__(self, name: str) -> None:
        self.name = name

    def require(self) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise InputError("Segment needs PyTorch", 'In a clone of goldseed, run: pip install ".[sam]"')

    @cached_property
    def _network(self) -> Any:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            kind = transformers.AutoConfig.from_pretrained(self.name).model_type
            if not kind.startswith("sam2"):
                raise ValueError(f"it is a {kind} model")
            network = transformers.Sam2Model.from_pretrained(self.name)
        except Exception as error:  # the hub, the files and the framework each have their own errors
            mend = "Give --model the name of a SAM 2 model on Hugging Face, or a folder that holds one."
            raise InputError(
                f"cannot load {self.name}: {str(error).strip().splitlines()[0]}", mend
            ) from error
        return network.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def encode(self, picture: Rgb) -> Any:
        import torch

        network = self._network
        values = (picture.astype(np.float32) / 255 - _MEAN) / _DEVIATION
        with torch.inference_mode():
            return network.get_image_embeddings(
                torch.from_numpy(values).permute(2, 0, 1)[None].to(network.device)
            )

    def predict(self, encoded: Any, prompt: Prompt) -> tuple[NDArray[np.float32], float]:
        """A small picture that is above 0 on the object, and the IoU that the model expects of it."""
        import torch

        inputs: dict[str, Any] = {"input_boxes": [[prompt.box]]} if prompt.box else {}
        if prompt.clicks:
            inputs["input_points"] = [[[click[:2] for click in prompt.clicks]]]
            inputs["input_labels"] = [[[int(click[2]) for click in prompt.clicks]]]
        tensors = {name: torch.tensor(value, device=self._network.device) for name, value in inputs.items()}
        ambiguous = not prompt.box and len(prompt.clicks) == 1  # a shirt, or the person who wears it
        with torch.inference_mode():
            output = self._network(image_embeddings=encoded, multimask_output=ambiguous, **tensors)
        best = int(output.iou_scores[0, 0].argmax())
        return output.pred_masks[0, 0, best].float().cpu().numpy(), float(output.iou_scores[0, 0, best])


class Segmenter:
    """Encoding a view takes seconds on a CPU, and a prompt a moment, so the last few views are kept."""

    def __init__(self, model: SamModel) -> None:
        self.model = model
        self._views: deque[_View] = deque(maxlen=_VIEWS_KEPT)

    def prepare(
        self, image: ImageFile, in_view: Bounds, needed: Geometry, progress: Progress = silent
    ) -> _View:
        """An encoded view that holds what is `needed`, at about the zoom of what is in view."""
        frame = shapely.box(0, 0, image.width, image.height)
        wanted = shapely.box(*in_view).intersection(frame).union(needed.intersection(frame)).envelope
        if not wanted.area:
            wanted = frame
        for view in list(self._views)[::-1]:
            covered = shapely.box(*view.bounds)
            shows_it = (
                covered.covers(needed) and covered.intersection(wanted).area >= _LEAST_SHOWN * wanted.area
            )
            if view.path == image.path and shows_it and covered.area <= _MOST_ZOOM**2 * wanted.area:
                return view
        progress("The model is reading this view", 0, 0)
        left, top = map(math.floor, wanted.bounds[:2])
        width, height = math.ceil(wanted.bounds[2]) - left, math.ceil(wanted.bounds[3]) - top
        step = max(1.0, max(width, height) / _SIDE)
        pixels = image.region(left, top, max(1, round(width / step)), max(1, round(height / step)), step)
        picture = np.asarray(cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR))
        self._views.append(
            _View(image.path, (left, top, left + width, top + height), self.model.encode(picture))
        )
        return self._views[-1]

    def segment(
        self, image: ImageFile, in_view: Bounds, prompt: Prompt, progress: Progress = silent
    ) -> Shape:
        """The object that a prompt points out. Its outline is empty if the model sees none."""
        view = self.prepare(image, in_view, prompt.extent, progress)
        corner, size = np.array(view.bounds[:2]), np.subtract(view.bounds[2:], view.bounds[:2])

        def seen(x: float, y: float) -> tuple[float, float]:
            column, row = (np.subtract((x, y), corner) * _SIDE / size).tolist()
            return column, row

        box = (*seen(*prompt.box[:2]), *seen(*prompt.box[2:])) if prompt.box else None
        clicks = tuple((*seen(x, y), inside) for x, y, inside in prompt.clicks)
        logits, score = self.model.predict(view.encoded, Prompt(box, clicks))
        outline = trace(cv2.resize(logits, (_SIDE, _SIDE), interpolation=cv2.INTER_LINEAR) > 0)
        outline = reshaping.without_fragments(outline, _SPECK * reshaping.largest_part(outline).area)
        placed = shapely.transform(outline.simplify(1.2), lambda xy: np.round(xy * size / _SIDE + corner, 2))
        source = Path(self.model.name).name if Path(self.model.name).is_dir() else self.model.name
        return Shape.polygon(geo.areal(placed), score=round(min(max(score, 0), 1), 3), proposed_by=source)

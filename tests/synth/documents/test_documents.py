import io
import subprocess

import numpy as np
import pytest
from PIL import Image

from goldseed.gold.labels import Joint, Label
from goldseed.gold.shapes import Shape, Shapes
from goldseed.synth.documents.overlays import close_up, contact_sheet, overlaid
from goldseed.synth.documents.pdf import to_pdf
from goldseed.synth.documents.template import skeleton_template
from goldseed.synth.scenes.pictures import Picture

CAR = Label("car", "#ff0000")
BLACK = Picture((320, 240), lambda: np.zeros((240, 320, 3), np.uint8), "PNG")
BOX = Shape.box((100, 80, 200, 160), "car")


def pixels(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def red(png):
    return (pixels(png) == (255, 0, 0)).all(axis=2)


def test_an_outline_lies_on_its_box_and_is_dashed_if_occluded():
    solid, dashed = (
        red(overlaid(BLACK, Shapes([BOX.but(occluded=on)]), [CAR], tags=False)) for on in (False, True)
    )
    rows, columns = np.nonzero(solid)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx(BOX.bounds, abs=1)
    assert 0.4 < dashed.sum() / solid.sum() < 0.7


@pytest.mark.parametrize("bounds", [(0, 0, 20, 30), (300, 200, 320, 240), (5, 5, 315, 235)])
def test_a_close_up_holds_its_shape_and_stays_within_the_picture(bounds):
    png = close_up(BLACK, Shape.box(bounds, "car"), [CAR])
    assert pixels(png).shape == (360, 480, 3)
    assert red(png).any()
    assert (pixels(png) == 255).all(axis=2).mean() < 0.05


def test_a_contact_sheet_shows_every_picture_at_full_size():
    sheet = contact_sheet({f"frame {n}": (BLACK, Shapes([BOX])) for n in range(6)}, [CAR])
    assert (pixels(sheet) == 0).all(axis=2).sum() == pytest.approx(6 * 320 * 240, rel=0.05)


def test_the_template_is_the_whole_canvas():
    joints = (Joint("left_hand", 0.83, 0.25), Joint("right_hand", 0.15, 0.65))
    picture = pixels(skeleton_template(Label("pose", joints=joints, edges=(("left_hand", "right_hand"),))))
    assert picture.shape == (1000, 1000, 3)
    assert picture[250, 830].tolist() == [0x1F, 0x6F, 0xEB]
    assert picture[450, 490].max() < 60


MARKDOWN = """# Fish & <chips>

Use `a<b>` **now**.

1. First
2. Second

| Label | Means |
|---|---|
| `car` | <i>not italic</i> |

![A red box](box.png)
"""


def test_a_pdf_keeps_text_as_text_and_is_the_same_each_time(program):
    pictures = {"box.png": overlaid(BLACK, Shapes([BOX]), [CAR])}
    pdf = to_pdf(MARKDOWN, pictures)
    assert pdf == to_pdf(MARKDOWN, pictures)
    assert pdf.count(b"/Subtype /Image") == 1
    command = [program("pdftotext", "poppler-utils"), "-layout", "-", "-"]
    text = " ".join(
        subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode().split()
    )
    assert (
        text == "Fish & <chips> Use a<b> now. 1. First 2. Second Label Means car <i>not italic</i> A red box"
    )

import numpy as np

from goldseed.synth.receipts import TRANSCRIPTION, receipts


def test_each_box_holds_ink_and_cuts_through_none():
    source = receipts(np.random.default_rng(0), ["a.png", "b.png", "c.png"])
    for item, shapes in source.gold.sheets():
        ink = source.pixels(item.name).overview().mean(axis=2) < 130
        words = {shape.label: shape.attributes[TRANSCRIPTION] for shape in shapes}
        assert set(words) == {"merchant", "date", "other date", "subtotal", "total"}
        assert float(words["total"]) > float(words["subtotal"])
        for shape in shapes:
            left, top, right, bottom = map(round, shape.bounds)
            inside = ink[top:bottom, left:right]
            assert inside.sum() == inside[2:-2, 2:-2].sum() > 50

"""Stands in for the network where PyTorch is not installed: dark pixels near the prompt are the object."""

import cv2
import numpy as np


class DarkThings:
    name = "stand-in"

    def __init__(self):
        self.encoded = 0

    def require(self):
        pass

    def encode(self, picture):
        self.encoded += 1
        return cv2.connectedComponents((picture.mean(axis=2) < 150).astype(np.uint8))[1]

    def predict(self, encoded, prompt):
        clicks = list(prompt.clicks)
        if prompt.box:
            clicks.insert(0, (*np.reshape(prompt.box, (2, 2)).mean(axis=0), True))
        chosen = np.zeros(encoded.shape, bool)
        for x, y, inside in clicks:
            if thing := encoded[int(y), int(x)]:
                chosen[encoded == thing] = inside
        return cv2.resize(chosen.astype(np.float32), (256, 256), interpolation=cv2.INTER_AREA) - 0.5, 0.9

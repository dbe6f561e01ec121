"""The script that one would write first: find landmarks, then warp a sticker over each frame.

python benchmarks/overlay.py INPUT OUTPUT
"""

import sys
from pathlib import Path

import av
import cv2
import numpy as np
from clips import decode, encode, size_of

from dmf_core.frame import ArrayFrame
from dmf_plugins.shared.trackers import new_tracker
from dmf_plugins.tracker.networks import OUTER_EYE_CORNERS

STICKER = Path(__file__).parents[1] / "dmf_plugins" / "authoring" / "starter" / "ears.png"


def overlaid(frames):
    tracker = new_tracker("all")
    sticker = cv2.cvtColor(cv2.imread(STICKER, cv2.IMREAD_UNCHANGED), cv2.COLOR_BGRA2RGBA)
    eyes = np.array([[0.3, 1.4], [0.7, 1.4]]) * sticker.shape[1::-1]
    for frame in frames:
        pixels = frame.to_ndarray(format="rgb24")
        for face in tracker.track(ArrayFrame(pixels, frame.time)):
            to_frame, _ = cv2.estimateAffinePartial2D(eyes, face.mesh[list(OUTER_EYE_CORNERS), :2])
            warped = cv2.warpAffine(sticker, to_frame, (frame.width, frame.height))
            alpha = warped[..., 3:] / np.float32(255)
            pixels = (pixels * (1 - alpha) + warped[..., :3] * alpha).astype(np.uint8)
        yield av.VideoFrame.from_ndarray(pixels, "rgb24")


if __name__ == "__main__":
    source, output = sys.argv[1:]
    encode(overlaid(decode(source)), size_of(source), output)

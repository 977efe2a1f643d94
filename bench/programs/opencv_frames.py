"""OpenCV's UMat on the frames of a video: scale, blur, find edges, and follow the motion."""

import hashlib
import sys

import cv2  # type: ignore[import-not-found]
import numpy as np  # type: ignore[import-not-found]

FRAMES = 40

if not cv2.ocl.useOpenCL():
    sys.exit("OpenCV does not use this device")
scene = cv2.resize(np.random.default_rng(1).integers(0, 256, (60, 100, 3), np.uint8), (1600, 960))
shape = cv2.getStructuringElement(cv2.MORPH_RECT, (3, 3))
digest = hashlib.sha256()
previous = None
for n in range(FRAMES):
    frame = cv2.UMat(scene[n : n + 720, 2 * n : 2 * n + 1280].copy())
    gray = cv2.equalizeHist(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY))
    edges = cv2.Canny(cv2.GaussianBlur(gray, (5, 5), 1.5), 20, 60)
    digest.update(cv2.dilate(edges, shape).get())
    small = cv2.resize(gray, (320, 180), interpolation=cv2.INTER_AREA)
    if previous is not None:
        flow = cv2.calcOpticalFlowFarneback(previous, small, None, 0.5, 3, 15, 3, 5, 1.1, 0)
        digest.update(flow.get())
    previous = small
print(digest.hexdigest())

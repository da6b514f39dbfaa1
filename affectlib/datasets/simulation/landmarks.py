"""Facial landmarks from a shape model, as a tracker gives them.

A tracker does not find each landmark alone. It fits a mean face, a few modes of deformation and
the head's pose, and writes out the points that follow. So the columns move in far fewer
directions than there are columns.
"""

import numpy as np
from scipy.spatial.transform import Rotation

_HALF_FACE = np.array([70.0, 90.0, 50.0])  # width, height and depth, in mm
_FIRST_MODE = 1.0  # mm that it moves a coordinate
_DECAY = 0.85  # from each mode to the next, about as in a real OpenFace clip
_TURN = 0.05  # radians
_SHIFT = np.array([3.0, 3.0, 6.0])  # mm
_DISTANCE = 600.0  # mm from the camera
_FOCAL_LENGTH, _CENTRE = 800.0, np.array([640.0, 360.0])  # pixels
_DECIMALS = 3  # the six digits that DAIC-WOZ's tracker, an early OpenFace, writes


def count_parameters(n_landmarks: int) -> int:
    """Return the number of modes, 34 for 68 landmarks as in OpenFace, plus six for the pose."""
    return n_landmarks // 2 + 6


def place_landmarks(parameters: np.ndarray, n_landmarks: int, n_axes: int) -> np.ndarray:
    """Return the landmarks in the image (two axes, in pixels) or in space (three, in mm).

    Parameters
    ----------
    parameters : ndarray of shape (n_frames, count_parameters(n_landmarks))
        The modes' weights, three turns and three shifts, each with a deviation of about 1.

    Returns
    -------
    ndarray of shape (n_frames, n_axes * n_landmarks)
        Every x, then every y, then every z.
    """
    weights, turns, shifts = np.split(parameters, [-6, -3], axis=1)
    model = np.random.default_rng(0)  # a tracker has one model for everybody
    x, y = model.uniform(-0.7, 0.7, (2, n_landmarks))
    mean = _HALF_FACE[:, None] * [x, y, -np.sqrt(1 - x**2 - y**2)]
    sizes = _FIRST_MODE * _DECAY ** np.arange(weights.shape[1])
    shapes = mean + np.tensordot(weights * sizes, model.normal(size=(len(sizes), *mean.shape)), 1)
    head = (_SHIFT * shifts + [0, 0, _DISTANCE])[:, :, None]
    points = Rotation.from_rotvec(_TURN * turns).as_matrix() @ shapes + head
    if n_axes == 2:  # weak perspective: the whole face is taken to be at the head's distance
        points = _CENTRE[:, None] + _FOCAL_LENGTH * points[:, :2] / head[:, 2:]
    return points.reshape(len(points), -1).round(_DECIMALS)

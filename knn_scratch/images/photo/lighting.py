"""Undo uneven light. Light changes gently everywhere, and ink sharply in a few places."""

import numpy as np
from PIL import Image

CELLS = 40  # each way: light needs no more detail than this

_SLOPE = np.diff(np.eye(CELLS), axis=0)  # (CELLS - 1, CELLS): differences between neighbors
_STIFFNESS, _WAVES = np.linalg.eigh(_SLOPE.T @ _SLOPE)


def evenly_lit(picture: Image.Image) -> Image.Image:
    """Return the picture as if the same light fell on all of it."""
    coarse = picture.convert("L").resize((CELLS, CELLS), Image.Resampling.BOX)
    brightness = np.log(np.asarray(coarse, np.float64) + 8)
    down, across = local_median(_SLOPE @ brightness), local_median(brightness @ _SLOPE.T)
    light = _surface_with_slopes(down, across)
    gain = Image.fromarray(np.exp(light.min() - light).astype(np.float32))
    gains = np.asarray(gain.resize(picture.size, Image.Resampling.BILINEAR))
    even = np.asarray(picture) * (gains if picture.mode == "L" else gains[..., None])
    brightest = np.asarray(picture).max()
    return Image.fromarray((even * (brightest / max(even.max(), 1)) + 0.5).astype(np.uint8))


def local_median(values: np.ndarray) -> np.ndarray:
    """Return the median of the 9 x 9 cells around each cell."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(values, 4, "reflect"), (9, 9))
    return np.sort(windows.reshape(*values.shape, 81))[..., 40]


def _surface_with_slopes(down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Solve for it by least squares, which is one division for each cosine wave."""
    amounts = _WAVES.T @ (_SLOPE.T @ down + across @ _SLOPE) @ _WAVES
    stiffness = _STIFFNESS[:, None] + _STIFFNESS
    stiffness[0, 0] = np.inf  # slopes say nothing of the overall level
    return np.asarray(_WAVES @ (amounts / stiffness) @ _WAVES.T)

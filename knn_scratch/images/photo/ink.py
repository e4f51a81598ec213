"""Tell ink from paper, whatever their colors and however the light falls."""

import numpy as np
from PIL import Image, ImageFilter

WIDEST_STROKE = 0.4  # as a share of the picture; anything broader is a shadow or the desk


def ink_of(picture: Image.Image) -> np.ndarray:
    """Return how much each pixel (height, width) stands out from the paper there, up to 1."""
    gray, is_dark = _clearest_channel(picture)
    if max(gray.size) > 100:
        gray = gray.filter(ImageFilter.GaussianBlur(0.7))  # against the camera's noise
    light = np.asarray(gray) if is_dark else 255 - np.asarray(gray)
    paper = _paper(light).astype(np.float32)
    # Ink absorbs a share of whatever light falls on it, so a ratio cancels the shading.
    ink = (paper - light) / np.maximum(paper, 64)
    return np.asarray(ink - np.quantile(ink[::2, ::2], 0.3))


def spread(values: np.ndarray, reach: int) -> np.ndarray:
    """Return the largest value within `reach` of each place; the result lacks that margin."""
    for _axis in range(2):
        covered = 1
        while covered <= 2 * reach:  # each round doubles the window
            step = min(covered, 2 * reach + 1 - covered)
            values, covered = np.maximum(values[step:], values[:-step]), covered + step
        values = values.T
    return values


def _paper(light: np.ndarray) -> np.ndarray:
    """Paint over dark strokes: let the light spread, then let what is still dark spread back."""
    reach = round(WIDEST_STROKE * max(light.shape) / 2)
    usual = np.median(light[::2, ::2])
    # On even paper, whatever touches the edge is ink. Elsewhere it may be the start of a shadow.
    if np.mean(np.abs(light[::2, ::2] - usual) <= 4) > 0.45:
        return np.full(light.shape, usual)
    return ~spread(~spread(np.pad(light, 2 * reach, "edge"), reach), reach)


def _clearest_channel(picture: Image.Image) -> tuple[Image.Image, bool]:
    """Return the gray or the color in which the writing shows best, and whether it is dark."""
    small = picture.copy()
    small.thumbnail((128, 128), Image.Resampling.BOX)
    contrasts = [_contrast(channel) for channel in _channels(small)]
    contrasts[0] *= 1.5  # gray has the least noise, and shows blue ruled lines less
    best = int(np.argmax(np.abs(contrasts)))
    return _channels(picture)[best], contrasts[best] >= 0


def _channels(picture: Image.Image) -> list[Image.Image]:
    return [picture] if picture.mode == "L" else [picture.convert("L"), *picture.split()]


def _contrast(gray: Image.Image) -> float:
    """Return how strongly the exceptional pixels stand out: positive if they are dark."""
    values = np.asarray(gray, np.float32)
    coarse = np.pad(np.asarray(gray.resize((12, 12), Image.Resampling.NEAREST)), 4, "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(coarse, (9, 9)).reshape(12, 12, -1)
    local = Image.fromarray(np.sort(windows)[..., 40])  # the median of each neighborhood
    around = np.asarray(local.resize(gray.size, Image.Resampling.BILINEAR), np.float32)
    # Paper is lighter than the desk beside it, but only chalk is lighter than most of the picture.
    excesses = around - values, values - np.maximum(around, np.quantile(values, 0.6))
    dark, light = (float(np.mean(np.square(each.clip(0) ** 2)) ** 0.25) for each in excesses)
    return dark if dark >= light else -light

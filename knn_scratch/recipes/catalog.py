"""The recipes, simplest first."""

import numpy as np

from knn_scratch.images.distortion import distortion_distances
from knn_scratch.images.filters import blur
from knn_scratch.images.moments import deskew
from knn_scratch.images.pixels import as_bytes
from knn_scratch.images.shifts import shifted_distances
from knn_scratch.images.tangent import tangent_distances
from knn_scratch.recipes.recipe import Published, Recipe

ESL = "The Elements of Statistical Learning, table 13.1"


def upright(images: np.ndarray) -> np.ndarray:
    """Deskew and blur `images` (n, height, width)."""
    return as_bytes(blur(deskew(images), 0.6))


RECIPES = {
    "plain": Recipe(
        "Euclidean distance between the pixels as they are.",
        k=3,
        published={"mnist": Published(3.09, "Wilder"), "usps": Published(5.5, ESL)},
    ),
    "deskew": Recipe(
        "Each image is centered, stood upright and slightly blurred first.",
        k=3,
        prepare=upright,
        published={"mnist": Published(1.80, "Wilder")},
    ),
    "shifts": Recipe(
        "The deskewed query may move by one pixel to fit each neighbor.",
        k=3,
        prepare=upright,
        shortlist=32,
        measure=shifted_distances,
        published={"mnist": Published(1.33, "Wilder")},
    ),
    "tangent": Recipe(
        "Tangent distance forgives slight shifts, turns, stretches and thicker strokes.",
        k=3,
        prepare=upright,
        shortlist=32,
        measure=tangent_distances,
        published={"mnist": Published(1.1, "LeCun et al. 1998"), "usps": Published(2.6, ESL)},
    ),
    "distortion": Recipe(
        "The image distortion model lets each small patch find its own best match nearby.",
        k=3,
        prepare=upright,
        shortlist=32,
        measure=distortion_distances,
        published={"mnist": Published(0.54, "Keysers et al. 2007")},
    ),
    "best": Recipe(
        "The distortion model on deskewed images, with a longer shortlist.",
        k=3,
        prepare=upright,
        shortlist=64,
        measure=distortion_distances,
        published={"mnist": Published(0.52, "Keysers et al. 2007")},
    ),
}

"""The recipes, simplest first. comparisons/tune_recipes.py checks their settings."""

from functools import partial

import numpy as np

from knn_scratch.images.distortion import distortion_distances
from knn_scratch.images.edges import directions
from knn_scratch.images.filters import blur
from knn_scratch.images.moments import deskew, normalize
from knn_scratch.images.shifts import shifted_distances
from knn_scratch.images.tangent import two_sided_distances
from knn_scratch.recipes.recipe import Published, Recipe

WILDER = "Wilder, in LeCun's table"
KEYSERS = "Keysers et al. 2007"
ESL = "The Elements of Statistical Learning, table 13.1"


def upright(images: np.ndarray, sigma: float = 0.6) -> np.ndarray:
    """Deskew and blur `images` (n, height, width)."""
    return blur(deskew(images), sigma)


coarse_directions = partial(directions, sigma=1.8, step=4)

RECIPES = {
    "plain": Recipe(
        "Euclidean distance between the pixels as they are.",
        k=3,
        weights="uniform",
        published={"mnist": Published(3.09, WILDER), "usps": Published(5.5, ESL)},
    ),
    "deskew": Recipe(
        "Each image is first centered, stood upright and slightly blurred.",
        k=15,
        prepare=upright,
        published={"mnist": Published(1.80, WILDER)},
    ),
    "shifts": Recipe(
        "The deskewed query may move by one pixel to fit each neighbor.",
        k=15,
        prepare=upright,
        shortlist=32,
        measure=shifted_distances,
        published={"mnist": Published(1.33, WILDER)},
    ),
    "tangent": Recipe(
        "Tangent distance forgives slight shifts, turns, stretches and thicker strokes.",
        k=10,
        prepare=normalize,
        shortlist=64,
        measure=two_sided_distances,
        published={"mnist": Published(1.1, "LeCun et al. 1998"), "usps": Published(2.6, ESL)},
    ),
    "distortion": Recipe(
        "The image distortion model lets each small patch find its own best match nearby.",
        k=15,
        prepare=normalize,
        sketch=coarse_directions,
        shortlist=64,
        measure=partial(distortion_distances, reach=3, context=0.6),
        published={"mnist": Published(0.54, KEYSERS)},
    ),
    "best": Recipe(
        "The distortion model compares the directions of edges, rather than two slopes.",
        k=15,
        prepare=normalize,
        sketch=coarse_directions,
        shortlist=128,
        measure=partial(distortion_distances, describe=directions, reach=3, step=3),
        published={"mnist": Published(0.52, KEYSERS)},
    ),
}

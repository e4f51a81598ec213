"""The steps of the recipes, against slow and obvious versions and against geometry."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from knn_scratch.images import edges, filters, moments, pixels
from knn_scratch.images.distortion import distortion_distances
from knn_scratch.images.shifts import shifted_distances
from knn_scratch.images.tangent import tangent_distances, tangents, two_sided_distances

stacks = arrays(np.uint8, st.tuples(st.integers(2, 3), st.integers(1, 7), st.integers(1, 7)))


def blob(y=13.5, x=13.5, height=4.0, width=2.0, slant=0.0):
    """A stack of one image whose ink has these moments."""
    down, right = np.indices((28, 28)) - np.reshape([y, x], (2, 1, 1))
    squares = (down / height) ** 2 + ((right - slant * down) / width) ** 2
    return np.exp(-squares / 2)[None].astype(np.float32)


def pixel(image, y, x):
    inside = 0 <= y < image.shape[-2] and 0 <= x < image.shape[-1]
    return image[..., y, x].astype(float) if inside else 0.0


def test_moments_are_recovered():
    found = np.ravel(moments.moments(blob(12, 15, 3, 2, 0.4)))
    assert found == pytest.approx([12, 15, 3, 2, 0.4], abs=0.03)


def test_deskewing_centers_and_straightens():
    straightened = moments.deskew(blob(12, 15.3, 3, 2, -0.5))
    assert straightened == pytest.approx(blob(height=3), abs=0.05)


def test_a_stroke_that_lies_down_stays_long():
    dash = np.zeros((1, 28, 28), np.float32)
    dash[0, 13, 4:14] = dash[0, 14, 14:24] = 1
    assert moments.moments(moments.deskew(dash)).width > 4  # it starts at 5.8


@pytest.mark.parametrize(("widening", "width"), [(0, 1), (0.5, 2), (1, 4)])
def test_normalizing_sets_the_size(widening, width):
    redrawn = moments.normalize(blob(height=4, width=1, slant=0.3), spread=4, widening=widening)
    assert np.ravel(moments.moments(redrawn))[2:4] == pytest.approx([4, width], abs=0.25)


def test_shrinking_averages_pixels():
    small = np.random.default_rng(0).integers(0, 2, (1, 28, 14, 1))
    large = small.repeat(3, axis=1).repeat(3, axis=2)
    assert pixels.as_ink(large) == pytest.approx(small[..., 0], abs=1e-6)


def test_blurring_keeps_the_ink_and_adds_to_its_variance():
    blurred = filters.blur(blob(height=2), 1.5)
    assert blurred.sum() == pytest.approx(blob(height=2).sum(), rel=1e-3)
    assert moments.moments(blurred).height.item() == pytest.approx(2.5, abs=0.03)


def test_each_direction_has_its_own_channel():
    y, x = np.indices((15, 15)) - 7
    ramps = [128 + 8 * (a * y + b * x) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
    middles = edges.directions(np.uint8(ramps))[:, :, 7, 7]
    assert np.count_nonzero(middles, axis=1).tolist() == [1] * 8
    assert sorted(middles.argmax(axis=1)) == list(range(8))


@given(stacks)
def test_shifts_match_the_definition(images):
    query, places = images[0], list(np.ndindex(images[0].shape))
    expected = [
        min(
            sum((pixel(query, y + down, x + right) - other[y, x]) ** 2 for y, x in places)
            for down in (-1, 0, 1)
            for right in (-1, 0, 1)
        )
        for other in images
    ]
    assert shifted_distances(query, images).tolist() == np.sqrt(expected).tolist()


@given(stacks)
def test_tangent_distance_is_what_least_squares_leaves(images):
    plane = tangents(images[0].astype(float)).T
    gaps = (images - images[0].astype(float)).reshape(len(images), -1).T
    left = gaps - plane @ np.linalg.lstsq(plane, gaps)[0]
    found = tangent_distances(images[0], images)
    assert found == pytest.approx(np.linalg.norm(left, axis=0), abs=1e-3)


@given(stacks)
def test_two_sided_distance_is_what_stiffened_least_squares_leaves(images):
    planes = tangents(filters.blur(images.astype(float), 1.0))

    def distance(other, their_plane):
        both = np.vstack([planes[0], their_plane])
        springs = np.diag(np.sqrt(0.1 * np.vecdot(both, both) + 1))
        system = np.vstack([both.T, springs])
        gap = np.append(other.astype(float) - images[0], np.zeros(14))
        return np.linalg.norm(gap - system @ np.linalg.lstsq(system, gap)[0])

    found = two_sided_distances(images[0], images, smoothing=1.0, stiffness=0.1)
    assert found == pytest.approx(list(map(distance, images, planes)), rel=1e-3)


def test_two_sided_distance_is_symmetric_and_forgives_more():
    one, other = 255 * blob(x=12.5, slant=0.2), 255 * blob(x=14.5)
    both_ways = two_sided_distances(one[0], other, stiffness=0)
    assert both_ways == pytest.approx(two_sided_distances(other[0], one, stiffness=0), rel=0.01)
    assert both_ways < tangent_distances(one[0], other) / 2


@pytest.mark.parametrize("change", [{"x": 14}, {"y": 13}, {"slant": 0.1}, {"height": 4.4}])
def test_tangent_distance_forgives_small_changes(change):
    euclidean = np.linalg.norm(blob(**change) - blob())
    assert tangent_distances(blob()[0], blob(**change)) < euclidean / 5


@given(stacks, st.integers(0, 2), st.integers(1, 3))
def test_distortion_matches_the_definition(images, reach, step):
    described = edges.gradients(images)
    ys, xs = (range(0, side, step) for side in images.shape[1:])
    moves = np.array(list(np.ndindex(2 * reach + 1, 2 * reach + 1))) - reach

    def distance(other):
        def cost(y, x, down, right):
            return np.sum((pixel(described[0], y, x) - pixel(other, y + down, x + right)) ** 2)

        costs = np.array([[[cost(y, x, *move) for x in xs] for y in ys] for move in moves])
        return filters.blur(costs, 0.8).min(axis=0).sum() ** 0.5

    found = distortion_distances(images[0], images, reach=reach, step=step, context=0.8)
    assert found == pytest.approx([distance(other) for other in described], rel=1e-5)


def test_distortion_lets_two_strokes_move_apart():
    together, apart = np.zeros((2, 28, 28), np.uint8)
    together[10:18, [6, 20]] = apart[10:18, [4, 22]] = 255
    assert distortion_distances(together, apart[None], reach=2) == 0
    assert distortion_distances(together, apart[None], reach=1) > 100

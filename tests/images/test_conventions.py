import numpy as np
import pytest

from knn_scratch.errors import InputError
from knn_scratch.images.conventions import MNIST, Conventions, ink_of, measure

FOUR = [[(55, 15), (30, 55), (75, 55)], [(60, 30), (60, 88)]]


@pytest.fixture(scope="module")
def images(load):
    return load("mnist").train_data[:200].reshape(-1, 28, 28)


def test_the_constant_describes_mnist(images):
    found = Conventions.of(images.reshape(200, -1), (28, 28))
    assert (found.paper, found.ink, found.size, found.by_mass) == (0, 255, MNIST.size, True)
    assert (*found.center, found.stroke) == pytest.approx((*MNIST.center, MNIST.stroke), abs=0.15)


def test_a_digit_is_redrawn_in_the_size_and_values_of_the_data_set(images):
    halved = 1 - images.reshape(-1, 14, 2, 14, 2).mean(axis=(2, 4)) / 127.5  # dark ink, -1 to 1
    row = Conventions.of(halved.reshape(200, -1), (14, 14)).place(images[0] / 255)
    assert (row.min(), row.max()) == pytest.approx((-1, 1), abs=0.1)
    assert np.corrcoef(row, halved[0].ravel())[0, 1] > 0.9


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.01, 5), (30, -900)])
def test_strokes_get_the_usual_size_center_and_pen_wherever_they_are(scale, offset):
    ink = ink_of([np.multiply(stroke, scale) + offset for stroke in FOUR])
    image = MNIST.place(ink).reshape(28, 28)
    found = measure(image)
    assert found.size == pytest.approx(MNIST.size, abs=1)
    assert found.mass_center == pytest.approx(MNIST.center, abs=0.1)
    assert found.stroke == pytest.approx(MNIST.stroke, rel=0.2)
    assert image[:, image.any(axis=0)].max(axis=0)[1:-1].min() > 240  # no stroke is gray


def test_only_clear_and_centered_images_fit(images):
    five = images[0].astype(float)
    assert MNIST.fits(five)
    faint_top = np.vstack([five[:14] / 3, five[14:]])
    assert not any(map(MNIST.fits, [np.roll(five, 3, axis=1), 255 - five, faint_top, 0 * five]))


def test_what_cannot_be_placed_is_refused():
    with pytest.raises(InputError, match="blank"):
        MNIST.place(np.zeros((9, 9)))
    noise = np.random.default_rng(0).random((9, 64))
    with pytest.raises(InputError, match="not characters"):
        Conventions.of(noise, (8, 8)).place(np.eye(9))

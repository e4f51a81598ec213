import numpy as np
import pytest

from knn_scratch import datasets

IMAGES = np.random.default_rng(0).integers(256, size=(6, 5, 4, 3), dtype=np.uint8)
LABELS = np.arange(6) % 2


@pytest.mark.parametrize("images", [IMAGES, IMAGES[..., :1]], ids=["color", "gray"])
def test_colors_may_come_first_or_last(tmp_path, images):
    first = images.transpose(0, 3, 1, 2)
    np.savez(tmp_path / "first.npz", x_train=first, y_train=LABELS, x_test=first, y_test=LABELS)
    np.savez(tmp_path / "last.npz", images)
    data = datasets.load(tmp_path / "first.npz")
    np.testing.assert_array_equal(data.train_data.reshape(-1, *data.image_shape), images.squeeze())
    np.testing.assert_array_equal(data.test_data, data.train_data)
    for name in "first.npz", "last.npz":
        queries = datasets.read_queries(tmp_path / name, data)
        np.testing.assert_array_equal(queries.data, data.train_data)

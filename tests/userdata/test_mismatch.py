import numpy as np
import pytest

from knn_scratch import datasets
from knn_scratch.errors import InputError

RNG = np.random.default_rng(0)
TABLE = RNG.normal([40, 4000, 170], [4, 500, 9], (200, 3))


@pytest.fixture
def ask(tmp_path):
    def ask(known, new, scale="none", **options):
        np.savez(tmp_path / "train.npz", X=known, y=np.arange(len(known)) % 2)
        np.savez(tmp_path / "new.npz", X=new)
        dataset = datasets.load(tmp_path / "train.npz", scale=scale)
        return datasets.read_queries(tmp_path / "new.npz", dataset, **options).data

    return ask


@pytest.fixture
def digits(load):
    return load("mnist").train_data[:200].astype(float)


@pytest.mark.parametrize("n_rows", [1, 50])
def test_rescaled_or_inverted_images_are_refused(ask, digits, n_rows):
    few = digits[:n_rows]
    for known, new, cause in [
        (digits, few / 255, "from 0 to 1, not from 0 to 255"),
        (digits / 255 * 16, few / 255, "from 0 to 1, not from 0 to 16"),
        (digits, (few - few.mean()) / few.std(), "rescaled"),
        (digits / 255, few, "from 0 to 255, not from 0 to 1"),
        (digits, 255 - few, "background is 255, not 0"),
        (digits / 255, few / 127.5 - 1, "background is -1, not 0"),
    ]:
        with pytest.raises(InputError, match=cause):
            ask(known, new)
    assert len(ask(digits, 255 - few, trust_scale=True)) == n_rows


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_unusual_images_pass(ask, digits, scale):
    noisy = (digits + RNG.normal(0, 80, digits.shape)).clip(0, 255)
    one_inverted = np.vstack([digits[:9], 255 - digits[:1]])
    assert len(ask(digits / 255, digits / 255 / 20, scale)) == len(digits)
    for new in digits[:1], digits * 0, digits * 0 + 255, digits // 20, noisy, one_inverted:
        assert len(ask(digits, new, scale)) == len(new)


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_features_in_other_units_are_refused(ask, scale):
    standardized = (TABLE - TABLE.mean(0)) / TABLE.std(0)
    for new in TABLE * [10, 1, 1], TABLE[:1] / [1, 1000, 1], TABLE[:2] * 10, standardized:
        with pytest.raises(InputError, match=r"feature . runs from.*units"):
            ask(TABLE, new, scale)


def test_outliers_and_drift_pass(ask):
    outliers = np.vstack([TABLE[:7], TABLE[:3] * 1000])
    for new in outliers, TABLE[:1], TABLE[:1] * 10, TABLE[:3] * [1, 10, 1], TABLE * 2, TABLE * 0:
        assert len(ask(TABLE, new)) == len(new)


def test_test_rows_are_checked_too(tmp_path, digits):
    labels, path = np.arange(200) % 2, tmp_path / "a.npz"
    np.savez(path, x_train=digits, y_train=labels, x_test=digits / 255, y_test=labels)
    for source, test in (path, None), ("mnist", path):
        with pytest.raises(InputError, match="dividing by 255"):
            datasets.load(source, test=test)

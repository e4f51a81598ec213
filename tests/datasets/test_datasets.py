import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from knn_scratch import datasets
from knn_scratch.core.splitting import stratified_rows
from knn_scratch.datasets import r_digits
from knn_scratch.datasets.download import Source
from knn_scratch.errors import DownloadError, InputError
from knn_scratch.resources import bundled


def test_bundled_mnist_has_the_published_checksums():
    published = (bundled("data") / "README.md").read_text()
    files = list((bundled("data") / "mnist").iterdir())
    assert len(files) == 4
    for path in files:
        digest = hashlib.sha256(gzip.decompress(path.read_bytes())).hexdigest()
        assert f"{digest}  {path.stem}" in published


@pytest.mark.parametrize(
    ("name", "train", "test", "side"),
    [("mnist", 60000, 10000, 28), ("usps", 7291, 2007, 16), ("r-digits", 7040, 1760, 16)],
)
def test_digits_have_the_right_shape_and_are_upright(load, name, train, test, side):
    data = load(name)
    assert (data.train_data.shape, data.test_data.shape) == ((train, side**2), (test, side**2))
    two = data.train_data[data.train_labels == 2].mean(axis=0).reshape(side, side)
    two = two[4:24, 4:24] if name == "mnist" else two  # MNIST has a margin
    coarse = two.reshape(4, len(two) // 4, 4, -1).mean(axis=(1, 3))
    sketch = np.array([[0, 2, 2, 0], [0, 0, 2, 0], [1, 2, 2, 0], [2, 2, 1, 1]])
    turns = [np.rot90(view, n) for view in (coarse, coarse.T) for n in range(4)]
    assert np.argmax([(turn * sketch).sum() for turn in turns]) == 0


def test_r_digits_has_each_real_image_once(load):
    data = load("r-digits")
    assert len(np.unique(np.vstack([data.train_data, data.test_data]), axis=0)) == 8800
    counts = np.bincount(np.concatenate([data.train_labels, data.test_labels]))
    assert counts.tolist() == [1100] * 6 + [0, 0] + [1100] * 2
    images, labels = r_digits.columns([4402, 5502, 6602])
    assert labels.tolist() == [5, 5, 5]
    assert (images == images[0]).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: datasets.load("r-digits", labels=[0, 6]), "copies of the fives"),
        (lambda: r_digits.get_digits([7], 10), "copies of the fives"),
        (lambda: r_digits.get_digits([1], 1101), "1 to 1100"),
        (lambda: r_digits.columns([0]), "from 1 to 11000"),
        (lambda: r_digits.columns([]), "one or more"),
        (lambda: datasets.load("mnist", labels=[11]), "choose among"),
        (lambda: datasets.load("minst"), "one of mnist, usps"),
        (lambda: datasets.load(__file__), "give the folder"),
    ],
)
def test_impossible_requests(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@given(st.lists(st.integers(0, 4), min_size=1), st.data())
def test_samples_are_stratified_and_without_replacement(labels, source):
    labels = np.array(labels)
    size = source.draw(st.integers(1, len(labels)))
    rows = stratified_rows(labels, size, seed=1)
    assert len(set(rows)) == size
    fair = np.bincount(labels, minlength=5) * size / len(labels)
    assert np.abs(np.bincount(labels[rows], minlength=5) - fair).max() < 1


def test_the_seed_decides_the_sample(load):
    first, again, other = (load("mnist").sample(50, 5, seed).train_data for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A one-file data set, served from `tmp_path` on the loopback address."""
    monkeypatch.setenv("KNN_SCRATCH_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "a.bin").write_bytes(b"content")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        checksums = {"a.bin": hashlib.sha256(b"content").hexdigest()}
        yield Source("demo", f"http://127.0.0.1:{server.server_port}/", checksums)
        server.shutdown()


def test_a_file_is_downloaded_once(source, tmp_path):
    assert source.fetch() == tmp_path / "cache" / "demo"
    (tmp_path / "a.bin").unlink()
    assert (source.fetch() / "a.bin").read_bytes() == b"content"


def test_a_wrong_download_is_not_kept(source, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"cont")
    with pytest.raises(DownloadError, match="wrong checksum"):
        source.fetch()
    assert list((tmp_path / "cache" / "demo").iterdir()) == []


def test_a_failed_download_says_which_file_goes_where(source, tmp_path):
    (tmp_path / "a.bin").unlink()
    with pytest.raises(DownloadError) as error:
        source.fetch()
    assert source.url + "a.bin" in str(error.value)
    assert str(tmp_path / "cache" / "demo") in str(error.value)


def test_a_damaged_file_in_the_cache_is_never_used(source, tmp_path):
    (source.fetch() / "a.bin").write_bytes(b"other")
    (tmp_path / "a.bin").unlink()
    with pytest.raises(DownloadError, match="damaged"):
        source.fetch()

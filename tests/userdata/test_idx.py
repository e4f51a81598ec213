import gzip
import struct
import tracemalloc

import numpy as np
import pytest

from knn_scratch import datasets
from knn_scratch.errors import InputError

IMAGES = np.arange(10 * 2 * 3, dtype=np.uint8).reshape(10, 2, 3)
LABELS = np.arange(10, dtype=np.uint8) % 2


def header(shape, code=0x08):
    return struct.pack(f">2xBB{len(shape)}I", code, len(shape), *shape)


def idx(array):
    return header(array.shape) + array.tobytes()


FILES = {
    "train-images-idx3-ubyte": idx(IMAGES),
    "train-labels-idx1-ubyte": idx(LABELS),
    "t10k-images-idx3-ubyte": idx(IMAGES[:4]),
    "t10k-labels-idx1-ubyte": idx(LABELS[:4]),
}


def write(folder, files):
    for name, content in files.items():
        if content is not None:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "rename",
    [
        str,
        str.upper,
        "{}.gz".format,
        "{} (1).gz".format,
        "{0}/{0}".format,
        lambda name: name.replace("-idx", ".idx"),
        lambda name: name.replace("t10k", "test"),
    ],
)
def test_folders_as_people_have_them(tmp_path, pack, rename):
    write(tmp_path, {rename(name): pack(content) for name, content in FILES.items()})
    write(tmp_path, {"._train-images-idx3-ubyte": b"macOS", "train-images.png": b"picture"})
    data = datasets.load(tmp_path)
    assert data.image_shape == (2, 3)
    np.testing.assert_array_equal(data.train_data, IMAGES.reshape(10, 6))
    np.testing.assert_array_equal(data.test_labels, LABELS[:4])


def test_a_file_beside_its_own_archive(tmp_path):
    write(tmp_path, FILES | {f"{name}.gz": gzip.compress(body) for name, body in FILES.items()})
    assert len(datasets.load(tmp_path).train_data) == 10


def test_training_files_alone_are_split(tmp_path):
    data = datasets.load(write(tmp_path, dict(list(FILES.items())[:2])))
    assert "Held out 2 of 10 rows" in data.notes[-1]
    assert sorted(data.test_labels) == [0, 1]
    assert sorted([*data.train_data[:, 0], *data.test_data[:, 0]]) == IMAGES[:, 0, 0].tolist()


def test_emnist_is_turned_upright(tmp_path):
    stored = {"train-images-idx3-ubyte": idx(IMAGES.mT), "train-labels-idx1-ubyte": idx(LABELS)}
    write(tmp_path, {f"emnist-digits-{name}": body for name, body in stored.items()})
    data = datasets.load(tmp_path, hold_out=False)
    np.testing.assert_array_equal(data.train_data.reshape(-1, *data.image_shape), IMAGES)
    assert "EMNIST" in data.notes[0]


def test_qmnist_has_the_class_in_the_first_of_eight_columns(tmp_path):
    extended = (LABELS[:, None] + 100 * np.arange(8)).astype(">i4")
    body = header(extended.shape, 0x0C) + extended.tobytes()
    files = {
        "qmnist-train-images-idx3-ubyte": idx(IMAGES),
        "qmnist-train-labels-idx2-int": body,
        "qmnist-test-images-idx3-ubyte": idx(IMAGES),
        "qmnist-test-labels-idx2-int": body,
        "qmnist-test-labels-idx1-ubyte": idx(LABELS),
    }
    data = datasets.load(write(tmp_path, files))
    assert data.train_labels.tolist() == data.test_labels.tolist() == LABELS.tolist()


@pytest.mark.parametrize(("code", "dtype"), [(9, "i1"), (11, ">i2"), (12, ">i4"), (14, ">f8")])
def test_other_value_types(tmp_path, code, dtype):
    (tmp_path / "f").write_bytes(header([2], code) + np.array([-2, 100], dtype).tobytes())
    assert datasets.read_idx(tmp_path / "f").tolist() == [-2, 100]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("train-images-idx3-ubyte", b"", "empty"),
        ("train-images-idx3-ubyte", idx(IMAGES)[:9], "within its header"),
        ("train-images-idx3-ubyte", idx(IMAGES)[:-1], "truncated"),
        ("train-images-idx3-ubyte", gzip.compress(idx(IMAGES))[:-12], "truncated or corrupt"),
        ("train-images-idx3-ubyte", idx(IMAGES) + b"x", "holds more"),
        ("train-images-idx3-ubyte", b"<!DOCTYPE html>", "web page"),
        ("train-images-idx3-ubyte", b"PK\3\4....", "not an IDX file"),
        ("train-images-idx3-ubyte", header([0, 2, 3]), "empty"),
        ("train-images-idx3-ubyte", idx(LABELS), "holds labels"),
        ("train-labels-idx1-ubyte", idx(IMAGES), "holds images"),
        ("train-labels-idx1-ubyte", idx(LABELS[:9]), "10 images but .* 9 labels"),
        ("train-labels-idx1-ubyte.gz", idx(LABELS[::-1]), "differ"),
        ("t10k-images-idx3-ubyte", idx(IMAGES[:4, :1]), "one data set"),
        ("t10k-labels-idx1-ubyte", None, "no file named like t10k-labels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_an_error_that_names_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        datasets.load(write(tmp_path, FILES | {name: content}))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("shape", [[2**32 - 1] * 3, [60000, 28, 28]])
def test_a_boastful_header_is_refused_before_allocating(tmp_path, pack, shape):
    (tmp_path / "f").write_bytes(pack(header(shape) + np.random.default_rng(0).bytes(99_999)))
    tracemalloc.start()
    with pytest.raises(InputError, match="truncated"):
        datasets.read_idx(tmp_path / "f")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6

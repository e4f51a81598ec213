"""The named data sets."""

from collections.abc import Callable

import numpy as np

from knn_scratch.datasets import r_digits, rda
from knn_scratch.datasets.dataset import Dataset
from knn_scratch.datasets.download import Source
from knn_scratch.resources import bundled
from knn_scratch.userdata import idx_folder

USPS = Source(
    "usps",
    "https://raw.githubusercontent.com/cran/ElemStatLearn/253e54016d004ac67879b594311651be3debbed4/data/",
    {
        "zip.train.RData": "68cc11b888f8f199b91500818358855ef352dc7f7cb0f599f4a3323fae4eef8b",
        "zip.test.RData": "dd652f33aa679d1a71662a0df49b75dac30b616dac1a51c353fd21109301782a",
    },
)
FASHION_MNIST = Source(
    "fashion-mnist",
    "https://storage.googleapis.com/tensorflow/tf-keras-datasets/",
    {
        "train-images-idx3-ubyte.gz": (
            "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"
        ),
        "train-labels-idx1-ubyte.gz": (
            "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"
        ),
        "t10k-images-idx3-ubyte.gz": (
            "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"
        ),
        "t10k-labels-idx1-ubyte.gz": (
            "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"
        ),
    },
)


def _usps() -> Dataset:
    folder = USPS.fetch()
    arrays = []
    for part in ("train", "test"):
        table = rda.read_table(folder / f"zip.{part}.RData")  # each row: the label, then the pixels
        arrays += [np.ascontiguousarray(table[:, 1:]), table[:, 0].astype(np.uint8)]
    train_data, train_labels, test_data, test_labels = arrays
    return Dataset("usps", train_data, train_labels, test_data, test_labels, image_shape=(16, 16))


LOADERS: dict[str, Callable[[], Dataset]] = {
    "mnist": lambda: Dataset.of("mnist", idx_folder.read_training(bundled("data") / "mnist")),
    "usps": _usps,
    "r-digits": r_digits.load,
    "fashion-mnist": lambda: Dataset.of(
        "fashion-mnist", idx_folder.read_training(FASHION_MNIST.fetch())
    ),
}
NAMES = tuple(LOADERS)

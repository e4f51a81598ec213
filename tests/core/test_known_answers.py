"""Figures computed independently, by exact integer brute force."""

import numpy as np
import pytest

from knn_scratch import KNeighborsClassifier, NearestNeighbors, knn, reference
from knn_scratch.datasets import r_digits

TEST_ERRORS = {
    "mnist": {1: 309, 3: 295, 5: 312, 7: 306},
    "fashion-mnist": {1: 1503, 3: 1459, 5: 1446, 7: 1460},
    "usps": {1: 113, 3: 111, 5: 111},
}


@pytest.mark.parametrize(
    "name", ["mnist", "usps", pytest.param("fashion-mnist", marks=pytest.mark.slow)]
)
def test_error_counts(load, name):
    data = load(name)
    model = KNeighborsClassifier().fit(data.train_data, data.train_labels)
    for model.n_neighbors, errors in TEST_ERRORS[name].items():
        assert (model.predict(data.test_data) != data.test_labels).sum() == errors


@pytest.mark.slow
def test_error_counts_with_ties_to_the_nearest(load):
    data = load("mnist")
    model = KNeighborsClassifier(ties="nearest").fit(data.train_data, data.train_labels)
    for model.n_neighbors, errors in {1: 309, 3: 283, 5: 307, 7: 301}.items():
        assert (model.predict(data.test_data) != data.test_labels).sum() == errors


def test_how_often_mnist_neighbors_agree(load):
    data = load("mnist")
    _, rows = NearestNeighbors(5).fit(data.train_data).kneighbors(data.test_data)
    votes = data.train_labels[rows]
    right = votes == data.test_labels[:, None]
    assert right.all(axis=1).sum() == 8984
    assert (~right).all(axis=1).sum() == 86
    assert ((votes == votes[:, :1]) & ~right).all(axis=1).sum() == 59


@pytest.mark.parametrize("divisor", [None, 255])
def test_mnist_through_every_interface(load, divisor):
    data = load("mnist").sample(20_000, 500)
    train, test = (a / divisor if divisor else a for a in (data.train_data, data.test_data))
    _, rows = NearestNeighbors(5).fit(train).kneighbors(test)
    for query in (0, 250, 499):
        expected = reference.knn(train, data.train_labels, test[query], 5)
        assert knn(train, data.train_labels, test[query], 5) == expected
        assert rows[query].tolist() == expected[1]


def test_the_r_documents_results(load):
    load("r-digits")
    train, labels = r_digits.get_digits([0, 8], 100)
    model = KNeighborsClassifier(5).fit(train, labels)
    distances, rows = model.kneighbors(train[:1], n_neighbors=200)
    first_six = distances[0, rows[0].argsort()[:6]]
    assert first_six.round(3).tolist() == [0, 1805.859, 1456.509, 1547.326, 2067.671, 1897.901]
    assert model.score(train, labels) == 1
    for first_column, errors in [(10000, 1), (7900, 4)]:
        images, truth = r_digits.columns(range(first_column, first_column + 100))
        assert (model.predict(images) != truth).sum() == errors
    fives, _ = r_digits.columns(range(4900, 5000))
    assert np.bincount(model.predict(fives))[[0, 8]].tolist() == [51, 49]


@pytest.mark.parametrize(
    ("data", "query", "rows", "distances"),
    [
        ([1, 1, 1, 0], 0, [3, 0, 1], [0, 1, 1]),
        (1.7e9 + np.array([3, 1]), 1.7e9, [1], [1]),
        (np.uint8([16, 3]), np.uint8(0), [1, 0], [3, 16]),
        (np.int8([-128, 127]), np.int8(127), [1, 0], [0, 255]),
        ([2.5] * 999, 0, [0], [2.5]),
    ],
)
def test_small_inputs_that_others_get_wrong(data, query, rows, distances):
    data = np.reshape(data, (-1, 1))
    found = NearestNeighbors(len(rows)).fit(data).kneighbors([[query]])
    assert [array[0].tolist() for array in found] == [distances, rows]
    for function in (knn, reference.knn):
        assert function(data, np.zeros(len(data)), [query], len(rows))[1] == rows


def test_a_row_is_at_distance_zero_from_itself():
    data = np.random.default_rng(0).normal(size=(700, 30))
    distances, rows = NearestNeighbors(1).fit(data).kneighbors(data)
    assert not distances.any()
    assert rows.ravel().tolist() == list(range(700))


def test_a_tied_vote_goes_to_the_smallest_label_and_shows_in_the_shares():
    model = KNeighborsClassifier(2).fit([[1], [2]], [9, 3])
    assert model.predict([[0]]).tolist() == [3]
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    for function in (knn, reference.knn):
        assert function([[1], [2]], [9, 3], [0], 2) == (3, [0, 1])

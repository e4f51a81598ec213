import numpy as np
import pandas as pd
import pytest

from knn_scratch import KNeighborsClassifier, NearestNeighbors, knn, reference
from knn_scratch.errors import InputError, NotFittedError

GOOD = {"data": [[0, 0], [1, 1]], "labels": [0, 1], "x": [0, 0], "k": 1}


def through_the_class(data, labels, x, k):
    return KNeighborsClassifier(k).fit(data, labels).predict([x])


@pytest.mark.parametrize("call", [knn, through_the_class])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": [[0, 0], [np.nan, 1]]}, r"NaN at index \[1, 0\]"),
        ({"data": [[0, None], [1, 1]]}, "NaN at index"),
        ({"data": [[0, -np.inf], [1, 1]]}, "infinity"),
        ({"x": [np.nan, 0]}, "NaN"),
        ({"x": np.float16([np.inf, 0])}, "infinity"),
        ({"data": [], "labels": []}, "empty"),
        ({"data": [[], []]}, "empty"),
        ({"data": [[0, 0], [1]]}, "ragged"),
        ({"data": np.array([[0, 0], [1]], object)}, "ragged"),
        ({"data": [0, 1]}, "must be 2-D.*reshape"),
        ({"data": np.zeros((2, 4, 4))}, "flatten"),
        ({"data": [["1", "2"], ["3", "4"]]}, "text"),
        ({"data": [[1j, 0], [0, 0]]}, "Complex"),
        ({"data": np.ma.masked_equal([[0, 9], [1, 1]], 9)}, "masked"),
        ({"data": [[1e308, 0], [-1e308, 0]]}, "overflow"),
        ({"data": [[2**60 + 3, 0], [2**60 + 1, 0]]}, r"2\*\*53"),
        ({"data": [[10**400, 0], [0, 0]]}, r"2\*\*53"),
        ({"x": [0, 0, 0]}, "features"),
        ({"x": [0]}, "features"),
        ({"labels": [0, 1, 2]}, "3 labels for 2 rows"),
        ({"labels": np.zeros((2, 2, 2))}, "one label per row"),
        ({"labels": [0.5, 2.0]}, "continuous.*KNeighborsRegressor"),
        ({"labels": [0.5, 2]}, "continuous.*KNeighborsRegressor"),
        ({"data": [[2**60 + 3, 0.5], [2**60 + 1, 0.5]]}, r"2\*\*53"),
        ({"data": pd.DataFrame({"id": [2**60, 2**60 + 100], "x": [0.5, 0.5]})}, r"2\*\*53"),
        ({"labels": [0, np.nan]}, "missing"),
        ({"labels": [0, "a"], "k": 2}, "cannot be sorted"),
        ({"k": 0}, "at least 1"),
        ({"k": 3}, "only 2"),
        ({"k": 1.0}, "integer"),
        ({"k": True}, "integer"),
        ({"k": "1"}, "integer"),
    ],
)
def test_the_error_names_the_cause(call, change, cause):
    with pytest.raises(InputError, match=cause):
        call(*(GOOD | change).values())


@pytest.mark.parametrize(
    "change",
    [{"k": 0}, {"k": 3}, {"x": [0]}, {"x": [np.nan, 0]}, {"x": [1e200, 0]}, {"x": [1e-200, 0]}],
)
def test_the_reference_refuses_rather_than_errs(change):
    with pytest.raises((ValueError, FloatingPointError)):
        reference.knn(*(GOOD | change).values())


def test_a_row_is_not_among_its_own_candidates():
    with pytest.raises(InputError, match="only 1"):
        NearestNeighbors(2).fit(GOOD["data"]).kneighbors()


def test_predicting_before_fitting():
    with pytest.raises(NotFittedError, match="call fit"):
        KNeighborsClassifier().predict([[0]])


def test_a_failed_fit_leaves_the_model_as_it_was():
    model = KNeighborsClassifier(1).fit([[0], [1]], ["a", "b"])
    with pytest.raises(InputError):
        model.fit([[5], [0]], ["c"])
    assert model.predict([[0]]).tolist() == ["a"]


@pytest.mark.parametrize(("fitted", "scored"), [([0, 1], ["0", "1"]), (["0", "1"], [0, 1])])
def test_scoring_text_against_numbers_is_no_silent_zero(fitted, scored):
    model = KNeighborsClassifier(1).fit([[0], [1]], fitted)
    with pytest.raises(InputError, match="both as text"):
        model.score([[0], [1]], scored)
    assert model.score([[0], [1]], fitted[::-1]) == 0

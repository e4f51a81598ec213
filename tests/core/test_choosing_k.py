import itertools

import numpy as np
import pytest

from knn_scratch import KNeighborsClassifier, KNeighborsRegressor, choose_k
from knn_scratch.core.choosing_k import predictions_by_k
from knn_scratch.core.matches import Neighbors
from knn_scratch.core.splitting import copy_groups, fold_numbers, held_out_rows
from knn_scratch.errors import InputError

RNG = np.random.default_rng(0)
DATA = RNG.integers(5, size=(41, 2))  # full of duplicates and ties
LABELS = (DATA[:, 0] + RNG.integers(3, size=41)) // 3


@pytest.mark.parametrize("folds", [2, 5, "loo"])
@pytest.mark.parametrize("ties", ["smallest", "nearest"])
def test_scores_are_those_of_refitting_for_every_setting(folds, ties):
    scores = choose_k(DATA, LABELS, 6, folds=folds, ties=ties, metric="manhattan", seed=3)
    fold = np.arange(41) if folds == "loo" else fold_numbers(LABELS, folds, seed=3)
    assert list(scores.accuracy) == ["uniform", "distance"]
    for weights, by_k in scores.accuracy.items():
        for k in range(1, 7):
            model = KNeighborsClassifier(k, weights=weights, ties=ties, metric="manhattan")
            right = sum(
                (model.fit(DATA[~out], LABELS[~out]).predict(DATA[out]) == LABELS[out]).sum()
                for out in (fold == number for number in set(fold))
            )
            assert by_k[k - 1] == right / 41
    assert scores.best.accuracy == np.max(list(scores.accuracy.values()))


def test_folds_are_stratified():
    fold = fold_numbers(LABELS, 4, seed=0)
    for label in set(LABELS):
        assert np.ptp(np.bincount(fold[label == LABELS], minlength=4)) <= 1


def test_k_stops_at_the_rows_that_a_fold_leaves():
    assert len(choose_k(DATA[:7], LABELS[:7], folds=2).accuracy["uniform"]) == 3


@pytest.mark.parametrize("folds", [1, 42, 2.5, "all"])
def test_impossible_folds(folds):
    with pytest.raises(InputError, match="Cannot split"):
        choose_k(DATA, LABELS, folds=folds)


@pytest.mark.parametrize("folds", [3, "loo"])
def test_regression_scores_are_those_of_refitting(folds):
    targets = DATA[:, 0] + RNG.normal(size=41)
    weightings = ["uniform", "distance", lambda distances: 1 / (1 + distances)]
    scores = choose_k(DATA, targets, 4, folds=folds, weights=weightings, regression=True)
    fold = np.arange(41) if folds == "loo" else fold_numbers(targets, folds, 0, regression=True)
    for weights, k in itertools.product(weightings, range(1, 5)):
        model, predicted = KNeighborsRegressor(k, weights=weights), np.empty(41)
        for out in (fold == number for number in set(fold)):
            predicted[out] = model.fit(DATA[~out], targets[~out]).predict(DATA[out])
        mean_square = np.mean((predicted - targets) ** 2)
        assert scores.rmse[weights][k - 1] == pytest.approx(mean_square**0.5)
        assert scores.r2[weights][k - 1] == pytest.approx(1 - mean_square / targets.var())
    assert scores.best.r2 == np.max(list(scores.r2.values()))


@pytest.mark.parametrize("weights", ["uniform", "distance", lambda distances: distances + 1])
@pytest.mark.parametrize("ties", ["smallest", "nearest"])
def test_every_k_at_once_is_the_vote_for_each_k(weights, ties):
    codes, queries = RNG.integers(6, size=41), RNG.integers(7, size=(200, 2))
    found = Neighbors(*KNeighborsClassifier(12).fit(DATA, codes).kneighbors(queries))
    for k, predicted in enumerate(predictions_by_k(found, codes, weights, ties), start=1):
        model = KNeighborsClassifier(k, weights=weights, ties=ties).fit(DATA, codes)
        np.testing.assert_array_equal(predicted, model.predict(queries))


def test_the_seed_matters_for_a_quantity():
    targets = np.arange(50.0)
    splits = {tuple(held_out_rows(targets, 10, seed, regression=True)) for seed in range(5)}
    assert len(splits) == 5


def one_hot(rows, levels):
    return np.eye(levels)[rows].reshape(len(rows), -1)


COPIED = {
    "two decimals": RNG.normal(size=(100, 2)).round(2),
    "one measurement": RNG.normal(size=(100, 1)),
    "twenty yes/no features": RNG.integers(2, size=(100, 20)),
    "eight words": one_hot(RNG.integers(4, size=(100, 8)), 4),
    "pixels": RNG.integers(256, size=(100, 64), dtype=np.uint8),
}
BY_CHANCE = {
    "two yes/no features": RNG.integers(2, size=(200, 2)),
    "one count": RNG.integers(30, size=(200, 1)),
    "three words": one_hot(RNG.integers(4, size=(300, 3)), 4),
    "one fact in eight columns": RNG.integers(2, size=(100, 1)).repeat(8, axis=1),
    "few rows of three dice": RNG.integers(6, size=(150, 3)),
}


@pytest.mark.parametrize("folds", [5, "loo"])
@pytest.mark.parametrize("kind", COPIED)
def test_copies_cannot_make_coin_tosses_predictable(kind, folds):
    rng = np.random.default_rng(1)
    rows = rng.permutation(np.arange(100).repeat(rng.integers(2, 6, size=100)))
    tosses = rng.integers(2, size=100)
    assert choose_k(COPIED[kind][rows], tosses[rows], 1, folds=folds).best.accuracy < 0.7


@pytest.mark.parametrize("kind", BY_CHANCE)
def test_rows_that_are_equal_by_chance_are_not_copies(kind):
    data = BY_CHANCE[kind]
    assert copy_groups(data, data[:, 0]).tolist() == list(range(len(data)))

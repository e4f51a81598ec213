import numpy as np
import pytest

from knn_scratch import KNeighborsClassifier, choose_k
from knn_scratch.core.splitting import fold_numbers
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

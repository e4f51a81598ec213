"""The study's numbers, each checked by another route."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from knn_scratch import KNeighborsClassifier, RadiusNeighborsClassifier, choose_k
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError
from knn_scratch.recipes import RECIPES, RecipeClassifier
from knn_scratch.recipes.together import Timed, predict_with_each
from knn_scratch.study import checks, mistakes, plan, radius, statistics, training_size, variants
from knn_scratch.study.baseline import Baseline

RNG = np.random.default_rng(0)
LABELS = RNG.choice(list("abc"), 300)
DATA = RNG.normal(size=(300, 3)) + 1.5 * (LABELS[:, None] == list("abc"))
TRAIN, TEST, TRUTH = (DATA[:200], LABELS[:200]), DATA[200:], LABELS[200:]
BLOBS = Dataset("blobs", *TRAIN, TEST, TRUTH)


@pytest.fixture(scope="module")
def base():
    return Baseline(BLOBS, plan.DEFAULT, seed=0)


def errors(model):
    return np.sum(model.fit(*TRAIN).predict(TEST) != TRUTH)


def test_wilson_interval():
    rate = statistics.error_rate(81, 263)  # a standard worked example
    assert (round(rate["low"], 4), round(rate["high"], 4)) == (0.2553, 0.3662)
    assert statistics.error_rate(7, 7)["high"] == 1


@pytest.mark.parametrize(("fixed", "broken"), [(0, 0), (3, 3), (1, 9), (94, 66), (700, 800)])
def test_paired_test_is_a_two_sided_coin_toss(fixed, broken):
    before = np.repeat([True, False, True, False], [fixed, broken, 5, 50])
    after = np.repeat([False, True, True, False], [fixed, broken, 5, 50])
    n = fixed + broken
    as_lopsided = [h for h in range(n + 1) if abs(2 * h - n) >= abs(fixed - broken)]
    expected = sum(math.comb(n, heads) for heads in as_lopsided) / 2**n
    assert statistics.paired(before, after)["p"] == pytest.approx(expected)


def test_the_fit_would_recognize_exponential_growth():
    sizes = np.array([1, 2, 4, 8, 16])
    fit = statistics.growth(sizes, 2.0**sizes)
    assert fit["exponential_misfit"] < 1.01 < 2 < fit["power_misfit"]


def test_k_is_chosen_without_the_test_labels(base):
    assert base.k == choose_k(*TRAIN, folds="loo", weights=["uniform"]).best.k
    assert Baseline(replace(BLOBS, test_labels=TRUTH[::-1]), plan.DEFAULT, 0).best_k == base.best_k


def test_recounts_equal_fresh_models(base):
    for weights, scores in variants.neighbor_count(base).items():
        for rate in scores["test"][::6]:
            assert rate["errors"] == errors(KNeighborsClassifier(rate["k"], weights=weights))
    for test in variants.other_metrics(base):
        rule = {"p": 3} if test["metric"] == "L3" else {"metric": test["metric"]}
        assert test["after"] == errors(KNeighborsClassifier(base.k, **rule))
    weighting, model = variants.weighting(base), partial(KNeighborsClassifier, base.k)
    assert weighting["nearest_tie"]["after"] == errors(model(ties="nearest"))
    assert weighting["tied_votes"] == model().fit(*TRAIN).is_tied(TEST).sum()


def test_radius_voting_equals_the_radius_classifier(base):
    found, model = radius.radius(base), partial(RadiusNeighborsClassifier, outlier_label="?")
    for rate in found["validation"]:
        held_out = model(rate["radius"]).fit(*TRAIN).predict(None)
        assert rate["errors"] == np.sum(held_out != TRAIN[1])
        assert rate["alone"] == np.sum(held_out == "?")
    assert found["test"]["after"] == errors(model(found["chosen"]))


def test_each_training_size_equals_a_fresh_model(base):
    sizes = training_size.training_size(base)["sizes"]
    assert [size["rows"] for size in sizes] == [25, 50, 100, 200]
    for size in sizes:
        part = BLOBS.sample(size["rows"])
        for rate in size["by_k"]:
            model = KNeighborsClassifier(rate["k"]).fit(part.train_data, part.train_labels)
            assert rate["errors"] == np.sum(model.predict(TEST) != TRUTH)


def test_examples_are_of_the_kind_that_they_claim(base):
    examples = mistakes.certainty(base)["examples"]
    assert all(examples.values())
    for kind, cases in examples.items():
        for case in cases:
            votes = set(TRAIN[1][case["neighbors"]])
            assert (TRUTH[case["row"]] in votes) == (kind == "all_right")
            assert (len(votes) > 1) == (kind == "none_right")


def test_copies_conflicts_and_leaks_are_found():
    train, test, labels = DATA[:20].copy(), DATA[20:26].copy(), np.arange(20) % 2
    train[2] = train[4] = train[0]  # repeats
    train[7] = train[6]  # a conflict
    train[9], test[1] = 0.0, -0.0  # a leak
    test[5] = test[3]
    found = checks.copies(Baseline(Dataset("", train, labels, test, labels[:6]), plan.DEFAULT, 0))
    counts = ("train_repeats", "test_repeats", "conflicts", "test_in_train", "groups")
    assert [found[key] for key in counts] == [3, 1, 1, 1, 4]
    first = found["listed"][0]
    assert (first["train_rows"], first["test_rows"], first["labels"]) == ([6, 7], [], [0, 1])
    assert found["unseen"]["total"] == 5


@pytest.mark.parametrize("dataset", [BLOBS.sample(7), BLOBS.only(["a"])])
def test_too_little_to_study(dataset):
    with pytest.raises(InputError, match="at least 8 training rows and 2 classes"):
        Baseline(dataset, plan.DEFAULT, 0)


def test_recipes_run_together_predict_what_each_does_alone(load):
    digits = load("mnist").sample(300, 40)
    train, labels, test = digits.train_data, digits.train_labels, digits.test_data
    searched = Timed(Baseline(digits, plan.DEFAULT, 0).found, 0)
    together = predict_with_each(list(RECIPES.values()), train, labels, test, (28, 28), searched)
    for name, (predicted, _) in zip(RECIPES, together, strict=True):
        assert np.array_equal(predicted, RecipeClassifier(name).fit(train, labels).predict(test))


def test_directions_found_once_give_the_same_distances(load):
    digits = load("mnist").sample(300, 10)
    model = RecipeClassifier("best").fit(digits.train_data, digits.train_labels)
    one_by_one = [model.kneighbors(query[None])[0][0] for query in digits.test_data]
    assert np.array_equal(model.kneighbors(digits.test_data)[0], one_by_one)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "known"),
    [("mnist", {1: 309, 3: 295, 5: 312, 7: 306}), ("usps", {1: 113, 3: 111, 5: 111})],
)
def test_the_known_answers(load, name, known):
    base = Baseline(load(name), plan.DEFAULT, 0)
    rates = variants.neighbor_count(base)["uniform"]["test"]
    assert {k: rates[k - 1]["errors"] for k in known} == known
    assert sum(each["times"] for each in mistakes.confusions(base)["mistakes"]) == known[base.k]
    if name == "mnist":
        counts = {"k": 5, "all_right": 8984, "none_right": 86, "unanimously_wrong": 59}
        assert mistakes.certainty(base)["by_k"][4] == counts
        assert (base.k, variants.weighting(base)["nearest_tie"]["after"]) == (3, 283)

"""The study of regressions and of a table's columns, each number checked by another route."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from knn_scratch import KNeighborsRegressor, datasets
from knn_scratch.datasets import Dataset, TableEncoder
from knn_scratch.study import checks, columns, plan, radius, residuals, statistics, variants
from knn_scratch.study.baseline import Baseline

RNG = np.random.default_rng(0)
HOUSES = pd.DataFrame(
    {
        "rooms": RNG.normal(5, 1, 200),
        "noise": RNG.normal(0, 1000, 200),
        "town": RNG.choice(["east", "west"], 200),
    }
)
HOUSES["price"] = 30 * HOUSES.rooms + 30 * (HOUSES.town == "east") + RNG.normal(0, 8, 200)


def baseline_of(table, folder, **options):
    table.to_csv(folder / "table.csv", index=False)
    dataset = datasets.load(folder / "table.csv", label=table.columns[-1], **options)
    return Baseline(dataset, plan.DEFAULT, seed=0)


@pytest.fixture(scope="module")
def houses(tmp_path_factory):
    return baseline_of(HOUSES, tmp_path_factory.mktemp("houses"), regression=True, scale="standard")


def rmse(predicted, actual):
    return pytest.approx(np.sqrt(np.mean((predicted - actual) ** 2)))


def by_hand(base, k, scale="standard", without=()):
    """Cross-validate with a fresh encoder and a fresh model in each fold."""
    predicted, actual = [], []
    for fold in base.dataset.folds(10, seed=0):
        train, test = (t.drop(columns=list(without)) for t in (fold.train_table, fold.test_table))
        encoder = TableEncoder(scale).fit(train)
        model = KNeighborsRegressor(k).fit(encoder.transform(train), fold.train_labels)
        predicted += model.predict(encoder.transform(test)).tolist()
        actual += fold.test_labels.tolist()
    return rmse(np.array(predicted), np.array(actual))


def test_validation_fits_the_encoder_inside_each_fold(houses):
    for score in houses.validation["uniform"][::8]:
        assert score["rmse"] == by_hand(houses, score["k"])


def test_test_scores_equal_fresh_models(houses):
    def fresh(k, **settings):
        model = KNeighborsRegressor(k, **settings).fit(houses.train, houses.targets)
        return rmse(model.predict(houses.test), houses.truth)

    for weights, scores in variants.neighbor_count(houses).items():
        for score in scores["test"][::8]:
            assert score["rmse"] == fresh(score["k"], weights=weights)
    assert variants.other_metrics(houses)[0]["after"] == fresh(houses.k, metric="manhattan")


def test_scaling_rescues_a_feature_with_small_numbers(houses):
    unscaled, standard, minmax = columns.feature_scaling(houses)["methods"]
    for each in (unscaled, standard, minmax):
        assert each["test"]["after"] == by_hand(houses, each["k"], each["method"])
    assert unscaled["shares"]["noise"] > 0.999
    assert standard["shares"]["noise"] == pytest.approx(standard["shares"]["rooms"])
    assert standard["test"]["after"] < standard["test"]["before"] / 2


def test_the_columns_that_matter_are_found(houses):
    found = columns.feature_importance(houses)["columns"]
    assert [each["name"] for each in found] == ["rooms", "town", "noise"]
    for each in found:
        assert each["left_out"]["after"] == by_hand(houses, houses.k, without=[each["name"]])
    assert [each["shuffled"]["p"] < 0.001 for each in found] == [True, True, False]
    assert found[-1]["left_out"]["after"] < found[-1]["left_out"]["before"]


def test_the_largest_residuals_point_to_their_rows_in_the_file(houses):
    found = residuals.residuals(houses)
    sizes = [abs(case["actual"] - case["predicted"]) for case in found["largest"]]
    assert sizes == sorted(np.abs(houses.truth - houses.predicted), reverse=True)[:5]
    for case in found["largest"]:
        # The header is row 1, as in a spreadsheet.
        assert HOUSES.price[case["file_rows"][0] - 2] == pytest.approx(case["actual"])
    assert sum(each["total"] for each in found["by_prediction"]) == len(houses.truth)


@pytest.mark.parametrize("as_table", [False, True])
def test_copies_do_not_make_coin_tosses_look_predictable(tmp_path, as_table):
    random = np.random.default_rng(1)
    data, tosses = random.normal(size=(150, 3)), random.integers(2, size=150)
    thrice = np.arange(450) % 150
    if as_table:
        table = pd.DataFrame(data[thrice], columns=list("xyz")).assign(toss=tosses[thrice])
        base = baseline_of(table, tmp_path, scale="standard")
        assert columns.feature_importance(base)["score"]["rate"] > 0.3
        assert columns.feature_scaling(base)["methods"][0]["by_k"][0]["rate"] > 0.3
    else:
        base = Baseline(Dataset("", data[thrice], tosses[thrice], -data, tosses), plan.DEFAULT, 0)
    assert base.validation["uniform"][0]["rate"] > 0.3
    assert min(score["rate"] for score in radius.radius(base)["validation"]) > 0.3
    assert base.copies == 3
    assert not checks.copies(base)["by_chance"]


def test_rows_that_are_equal_by_chance_keep_their_score(tmp_path):
    table = pd.DataFrame(
        np.random.default_rng(0).choice(["yes", "no"], (200, 2)), columns=["a", "b"]
    )
    base = baseline_of(table.assign(same=table.a == table.b), tmp_path)
    assert base.validation["uniform"][0]["errors"] == 0
    assert checks.copies(base)["by_chance"]


def test_a_column_that_gives_the_label_away_is_also_left_out(tmp_path):
    table = HOUSES[["rooms"]].assign(change=HOUSES.noise, up=HOUSES.noise > 0)
    found = checks.deciding_column(baseline_of(table, tmp_path, scale="standard"))
    assert found["name"] == "change"
    assert found["without"]["rate"] > 0.3


def test_copies_add_no_evidence():
    before, after = np.random.default_rng(0).normal(size=(2, 200))

    def conclusions(copies):
        a, b = np.tile(before, copies), np.tile(0.9 * after, copies)
        return [
            statistics.error_rate(np.sum(a > 1), len(a), copies)["high"],
            statistics.error_size(a, b, copies)["high"],
            statistics.paired(a > 1, b > 1, copies)["p"],
            statistics.paired_residuals(a, b, copies)["p"],
        ]

    assert conclusions(4) == pytest.approx(conclusions(1), rel=0.02)


def test_the_statistics_of_residuals_match_scipys():
    before, after = np.random.default_rng(0).normal(size=(2, 50))
    test = statistics.paired_residuals(before, 0.7 * after)
    assert test["p"] == pytest.approx(stats.ttest_rel(before**2, (0.7 * after) ** 2).pvalue)
    assert statistics.paired_residuals(before, before * (1 + 1e-15))["p"] == 1
    score = statistics.error_size(before, np.zeros(50))
    interval = stats.ttest_1samp(before**2, 0).confidence_interval()
    assert (score["low"] ** 2, score["high"] ** 2) == pytest.approx(interval)

"""The classes can stand in for scikit-learn's."""

import itertools

import numpy as np
import pytest

import knn_scratch

pytestmark = pytest.mark.sklearn

PREDICTORS = [
    f"{how}Neighbors{what}" for how in ("K", "Radius") for what in ("Classifier", "Regressor")
]
RNG = np.random.default_rng(0)
DATA, QUERIES = RNG.random((300, 4)), RNG.random((40, 4))


@pytest.mark.filterwarnings("ignore:.*does not inherit from", "ignore:.*no neighbors within")
@pytest.mark.parametrize("name", ["NearestNeighbors", *PREDICTORS])
def test_check_estimator(name):
    from sklearn.utils.estimator_checks import check_estimator

    results = check_estimator(getattr(knn_scratch, name)(), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    assert len(results) > 30
    assert failed == {}


@pytest.mark.parametrize("name", PREDICTORS)
@pytest.mark.parametrize(
    "metric",
    [
        *({"metric": name} for name in ("euclidean", "manhattan", "chebyshev", "cosine")),
        {"p": 3},
        {"p": 1.5},
        {"metric": lambda a, b: np.abs(a - b)[:2].sum()},
    ],
    ids=lambda options: str(options)[:24],
)
def test_results_equal_scikit_learns_where_no_distances_tie(name, metric):
    from sklearn import neighbors

    y = RNG.integers(3, size=300) if "Classifier" in name else RNG.normal(size=(300, 2))
    sizes = (1, 4, 25) if name.startswith("K") else (0.6, 1.0)
    for size, weights in itertools.product(sizes, ["uniform", "distance", lambda d: d**-2]):
        ours, theirs = (
            getattr(module, name)(size, weights=weights, **metric).fit(DATA, y)
            for module in (knn_scratch, neighbors)
        )
        np.testing.assert_allclose(ours.predict(QUERIES), theirs.predict(QUERIES), atol=1e-9)
        scoring = QUERIES, y[:40], DATA[:40, 0]
        assert ours.score(*scoring) == pytest.approx(theirs.score(*scoring))
        if "Classifier" in name:
            np.testing.assert_allclose(ours.predict_proba(QUERIES), theirs.predict_proba(QUERIES))


def test_hamming_distances_equal_scikit_learns():
    from sklearn.neighbors import NearestNeighbors

    ours, theirs = (
        cls(n_neighbors=9, metric="hamming").fit(DATA.round(1)).kneighbors(QUERIES.round(1))[0]
        for cls in (knn_scratch.NearestNeighbors, NearestNeighbors)
    )
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_the_opencv_documents_regression(weights):
    from sklearn import neighbors

    X, y = [[x] for x in (1, 2, 3, 4, 5, 6, 7, 6, 5)], [1, 2, 3, 4, 5, 6, 7, 6, 5]
    grid = np.linspace(0, 5, 500)[:-1, np.newaxis]  # at 5, rows 3 and 7 tie with different targets
    ours, theirs = (
        module.KNeighborsRegressor(5, weights=weights).fit(X, y).predict(grid)
        for module in (knn_scratch, neighbors)
    )
    np.testing.assert_allclose(ours, theirs)


def test_a_pipeline_in_a_parallel_grid_search():
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    grid = {"kneighborsclassifier__n_neighbors": [1, 5], "kneighborsclassifier__p": [1, 2]}
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), cls(algorithm="brute")), grid, n_jobs=2)
        .fit(DATA, DATA[:, 0] > DATA[:, 1])
        .cv_results_["mean_test_score"]
        for cls in (knn_scratch.KNeighborsClassifier, KNeighborsClassifier)
    )
    np.testing.assert_array_equal(ours, theirs)


def lessons(module):
    """Return the results of three classic lessons, with the classes of `module`."""
    import pandas as pd
    from scipy import sparse
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    rng = np.random.default_rng(1)
    words = pd.DataFrame(rng.choice(list("abcdefgh"), (90, 6)))
    one_hot = make_pipeline(OneHotEncoder(), module.RadiusNeighborsRegressor(3.2))
    texts = [" ".join(f"w{word}" for word in rng.zipf(1.3, 40)) for _ in range(90)]
    tf_idf = make_pipeline(TfidfVectorizer(), module.KNeighborsClassifier(3, metric="cosine"))
    ratings = sparse.csr_matrix(rng.random((60, 200)) * (rng.random((60, 200)) < 0.2))
    recommender = module.NearestNeighbors(metric="cosine", algorithm="brute").fit(ratings)
    return [
        one_hot.fit(words, np.arange(90.0)).predict(words),
        cross_val_predict(tf_idf, texts, np.arange(90) % 3, method="predict_proba"),
        *recommender.kneighbors(ratings[7], n_neighbors=6),
    ]


def test_classic_lessons_give_the_same_results():
    from sklearn import neighbors

    for ours, theirs in zip(lessons(knn_scratch), lessons(neighbors), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)

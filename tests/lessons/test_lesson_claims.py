"""Each notebook runs from a fresh handout, and its output bears out its text and its answers.

A busy computer can upset the few claims about time. So, like the benchmarks, they are held
against the clock only on request: set KNN_CHECK_TIMINGS=1.
"""

import os

import numpy as np
import pytest
from lesson_runs import guide, rises, run_notebook
from pytest import approx  # noqa: PT013

from knn_scratch import KNeighborsClassifier, KNeighborsRegressor, datasets, knn
from knn_scratch.classroom.handout import write_handout

pytestmark = pytest.mark.lessons


@pytest.fixture
def lessons(tmp_path):
    write_handout(tmp_path / "handout")
    return tmp_path / "handout" / "lessons"


def on_request(claim_about_time):
    return claim_about_time or not os.environ.get("KNN_CHECK_TIMINGS")


def predictions(k, data, labels, queries, **options):
    return KNeighborsClassifier(k, **options).fit(data, labels).predict(queries)


def test_the_idea(lessons):
    text, v = run_notebook(lessons / "1_the_idea.ipynb", figures=3)

    def winner(k, query=v.query):
        return knn(v.data, v.labels, query, k)[0]

    for row, ((first, second), label) in enumerate(zip(v.data, v.labels, strict=True)):
        text.says(f"| {row} | {first} | {second} | {label} |")
    text.says(rf"\sqrt{{9 + 16}} = {v.distances[0]:.0f}$")
    text.says("wraps around to the other end", v.dark - v.bright == 243)
    text.says("Row 0 is nearer than row 4 by Euclidean", v.distances[0] < v.distances[4])
    text.says("but farther by Manhattan distance", v.manhattan[0] > v.manhattan[4])
    text.says("the neighbors are rows {}, {} and {}".format(*v.neighbors))
    text.says(f"{v.winner} wins by two votes to one", sorted(v.votes) == [1, 2])
    text.says(f"With k = 1 only row {v.neighbors[0]} votes, and {winner(1)} wins")

    blue, on_the_right = v.colors == "blue", v.points[:, 0] > 50
    text.says(
        "Blue is more common on the right",
        blue[on_the_right].mean() > 0.5 > blue[~on_the_right].mean(),
    )
    right = {k: predictions(k, v.points, v.colors, v.points) == v.colors for k in (1, 7)}
    text.says("With k = 1, every training point lies in a region of its own", right[1].all())
    text.says("With k = 7, some points are outvoted", not right[7].all())

    text.says("five of the nine rows lie at 10", v.tied_data.count([10]) == 5)
    text.says(f"The answer is {v.as_given.predict([[4]])[0]} for the rows as given")
    text.says(f"and {v.backward.predict([[4]])[0]} for the rows backward")
    text.says("k = 2 gives one vote to blue and one to red", v.tie.tally == {"blue": 1, "red": 1})
    text.says("the first in alphabetical order", v.tie.prediction == "blue")
    text.says("1/1 = {blue:.0f} and red gets 1/2 + 1/3 = {red:.2f}".format(**v.weighted.tally))
    text.says(f"So {v.weighted.prediction} wins now")

    two = KNeighborsRegressor(2, weights="distance").fit([[1], [2]], [10, 40])
    text.says(f"(10 + 20) / 1.5 = {two.predict([[0]])[0]:.0f}.")
    along = np.linspace(0, 9, 901)[:, None]
    uniform, weighted = v.regressors["uniform"], v.regressors["distance"]
    text.says("is a staircase", len(np.unique(uniform.predict(along).round(9))) < 10)
    text.says("passes through every training point", weighted.predict(v.x) == approx(v.targets))

    text.says("OpenCV also answers red", v.cv_results.tolist() == [[0]])
    text.says("are labels, not row numbers", v.cv_neighbors.tolist() == [[1, 0, 0]])
    text.says("squared: {:.0f}, {:.0f} and {:.0f},".format(*v.cv_distances[0]))
    text.says("ours were {:.0f}, {:.0f} and {:.0f}.".format(*v.distances[v.neighbors]))
    assert text.unchecked_percentages() == []

    answers = guide("Lesson 1")
    answers.says(", ".join(winner(k, [7, 3]) for k in (1, 3, 5)).capitalize())
    answers.says("the labels are " + ", ".join(v.labels[knn(v.data, v.labels, [7, 3], 5)[1]]))
    answers.says("has one color", len(set(predictions(25, v.points, v.colors, v.points))) == 1)
    answers.says("cannot continue a trend", weighted.predict(10 * along).max() <= 7)


def test_choosing_k(lessons):
    text, v = run_notebook(lessons / "2_choosing_k.ipynb", figures=4)
    training = dict(zip(v.ks, v.training_errors, strict=True))
    test = dict(zip(v.ks, v.test_errors, strict=True))

    text.says("it **overfits**", training[1] < training[15] and test[1] > test[15])
    text.says("it **underfits**", training[150] > training[15] and test[150] > test[15])
    text.says(f"are an error rate of {3 / 20:.0%} and an accuracy of {17 / 20:.0%}")
    text.says(f"At k = 1 the training error is {training[1]:.0f}%")
    text.says(f"the test error there is {test[1]:.1f}%")
    text.says("first falls and then rises", rises([test[k] for k in (9, 5, 3, 1)]))
    text.says("first falls and then rises", rises([test[k] for k in (25, 41, 65, 101, 150)]))
    text.says(f"It is {test[15]:.1f}% at k = 15, and {test[150]:.1f}% at k = 150")

    bias, variance = v.squared_bias, v.variance
    text.says("their average is close to the truth", variance[1] > 20 * bias[1])
    text.says("they are all too flat", bias[40] > 5 * variance[40] and np.ptp(v.average) < 1)
    text.says(f"the prediction is also about {variance[1]:.2f}")
    text.says("about 0.02 for k = 8", variance[8] == approx(0.02, abs=0.01))
    text.says("that adds bias", rises(list(bias.values())))
    text.says(f"k = {min(bias, key=lambda k: bias[k] + variance[k])} has the smallest sum")

    text.says(f"would be 30 / 200 = {(5 + 7 + 4 + 6 + 8) / len(v.data):.0%}")
    text.says(f"it chose k = {v.ks[v.best]}.")
    text.says("within one percentage point", v.test_errors[v.best] < min(v.test_errors) + 1)
    text.says("At k = 150 the two curves part", v.cv_errors[-1] > v.test_errors[-1] + 5)
    standard_error = np.sqrt(0.15 * 0.85 / 200)
    text.says(f"For 15% on 200 rows, the standard error is {100 * standard_error:.1f} percentage")
    text.says(f"Leave-one-out chooses k = {v.scores.best.k}.")
    near_best = v.scores.accuracy["uniform"] > v.scores.best.accuracy - standard_error
    text.says("The two methods disagree", v.scores.best.k != v.ks[v.best])
    text.says("many values of k have errors that differ by less", near_best.sum() > 20)

    text.says(f"report {np.mean(v.reported):.0%}, but the real error is {np.mean(v.real):.0%}")
    text.says(f"from {v.error_without_copies:.0%} to {v.error_with_copies:.0%}")
    text.says(f"on all rows give an error of {v.selection_errors['all rows']:.0%}")
    honest = v.selection_errors["training rows"]
    text.says(f"alone give {honest:.0%}, which is as bad as guessing", honest > 0.45)
    assert text.unchecked_percentages() == []

    answers = guide("Lesson 2")
    weighted = predictions(15, v.data, v.labels, v.data, weights="distance")
    answers.says(f"It is {np.mean(weighted != v.labels):.0%}, as for every k")
    flat = v.predictions_of_many_models(60, v.grid[:, None], np.random.default_rng(0))
    answers.says("A horizontal line", np.ptp(flat, axis=1).max() < 1e-12)


def test_tables(lessons):
    text, v = run_notebook(lessons / "3_tables.ipynb", figures=4)

    text.says(f"| A | 1,050 | 1.0 | 50.0 | | B | 1,010 | 6.0 | {np.hypot(10, 5):.1f} |")
    text.says(f"Standardizing lowers the error from {v.raw_error:.0%} to {v.scaled_error:.0%}")
    raw = KNeighborsClassifier(9).fit(v.raw_train[:150], v.train_labels[:150])
    central, remote = (raw.predict([[rent, km] for rent in range(600, 2400)]) for km in (0, 6))
    text.says("the model ignores `km`", np.mean(central == remote) > 0.98)
    text.says(f"lowers the error again, to {v.full_error:.0%}", v.full_error < v.scaled_error)
    text.says("rises by less than three percentage points", 0 < v.gap_error - v.full_error < 0.03)
    text.says(f"raise the error from {v.extra_errors[0]:.0f}% to {v.extra_errors[-1]:.0f}%")
    text.says("The higher the estimate, the more", rises(v.really_quick))
    impossible = v.validation_labels[v.chance_of_quick == 0] == "quick"
    text.says('an estimate of 0 does not mean "impossible"', impossible.any())

    text.says(f"An accuracy of {np.mean(v.flagged == v.new_sick):.1%} sounds good")
    text.says(f'always says "healthy" gets {np.mean(~v.new_sick):.0%}')
    text.says(f"only {np.sum(v.flagged & v.new_sick)} of the {v.new_sick.sum()} sick people")
    precisions, recalls = zip(v.precision_and_recall(0.5), v.precision_and_recall(0.1), strict=True)
    text.says("raises the recall from {:.0%} to {:.0%}".format(*recalls))
    text.says("the precision falls from {:.0%} to {:.0%}".format(*precisions))
    assert text.unchecked_percentages() == []

    answers = guide("Lesson 3")
    answers.says("counts more than the rent", 1000 * v.deviation[1] > v.deviation[0])
    boat = v.one_hot(v.table[:1].assign(building="boat"))
    answers.says("It gives three zeros", boat.tolist() == [[0, 0, 0]])
    answers.says(
        "recall is {1:.0%}, and the precision is {0:.0%}".format(*v.precision_and_recall(0))
    )
    answers.says(f"From k = {2 * v.sick.sum()} on")


def test_digits(lessons, load):
    load("r-digits")
    text, v = run_notebook(lessons / "4_digits.ipynb", figures=10)

    text.says(f"{len(v.mnist.train_data):,} images for training and {len(v.predicted):,} for")
    text.says(rf"\approx {np.hypot(255, 255):.0f}$")
    text.says(
        "{uint8:.0%} of the images with `uint8`, and on {float64:.0%} with".format(**v.trap_errors)
    )
    text.says("beats guessing, which is wrong 90% of the time", v.trap_errors["uint8"] < 0.85)

    best, accuracy = v.scores.best, v.scores.accuracy
    gain = best.accuracy - accuracy["uniform"][0]
    text.says(f"The best setting is k = {best.k} with {best.weights} weights")
    text.says("With uniform weights, no k beats k = 1", accuracy["uniform"].argmax() == 0)
    text.says("gains less than half a percentage point", 0 < gain < 0.005)
    text.says("k = 2 is worse than both k = 1 and k = 3", accuracy["uniform"][:3].argmin() == 1)
    text.says("give the same error as k = 1", accuracy["distance"][1] == accuracy["distance"][0])

    error = len(v.wrong) / len(v.predicted)
    text.says(f"{len(v.wrong)} of the 10,000 test images wrong, an error rate of {error:.2%}")
    text.says(f"10,000 training images was {1 - best.accuracy:.2%}")
    text.says("more data helped more than the choice of k", 1 - best.accuracy - error > gain)
    mistakes = np.column_stack([v.mnist.test_labels, v.predicted])[v.wrong]
    pairs, counts = np.unique(mistakes, axis=0, return_counts=True)
    commonest = pairs[np.argsort(-counts)[:2]]
    text.says("are a {} read as a {}, and a {} read as a {}".format(*commonest.ravel()))
    text.says(f"For {np.sum(v.right_neighbors == 5):,} images, all five neighbors are right")
    text.says(f"For {np.sum(v.right_neighbors == 0)} images, none is right")
    text.says(f"For {len(v.fooled)} of those, all five agree")

    text.says(f"{v.nearer:,} other training images are nearer")
    formulas = [v.errors[name] for name in ["Manhattan", "Euclidean", "Minkowski, p = 3"]]
    recipes = [v.errors[name] for name in ["deskew", "tangent", "distortion"]]
    text.says("The three formulas are within one percentage point", np.ptp(formulas) < 1)
    text.says("Each of the three recipes beats them all", max(recipes) < min(formulas))
    text.says("less than half as many mistakes", recipes[2] < formulas[1] / 2)
    text.says("matters more than k", formulas[1] - max(recipes) > 100 * gain)

    fives, sixes, sevens = datasets.r_digits.columns(range(4401, 7701))[0].reshape(3, 1100, -1)
    text.says("are copies of the fives", (fives == sixes).all() and (fives == sevens).all())
    text.says(f"{len(sixes) + len(sevens):,} labels would be wrong")
    text.says(f"Only {v.small_wrong} of the {len(v.small_test)} test images are wrong")
    text.says(f"calls {np.sum(v.answers == 0)} of the fives a zero")
    text.says(f"the other {np.sum(v.answers == 8)} an eight")
    assert text.unchecked_percentages() == []

    squared = (np.uint8([0]) - np.uint8([255])) ** 2
    guide("Lesson 4").says(f"It is {squared[0]}, and it should be {255**2:,}")


def test_how_good(lessons):
    text, v = run_notebook(lessons / "5_how_good.ipynb", figures=3)

    p = np.array([0.9, 0.3])  # the worked example
    bayes, one_nn = np.minimum(p, 1 - p).mean(), np.mean(2 * p * (1 - p))
    text.says(f"(0.1 + 0.3) / 2 = {bayes:.0%}")
    text.says(f"The mean is {one_nn:.0%}, where the Bayes error was {bayes:.0%}")
    text.says(f"0.8 = {2 * bayes * (1 - bayes):.0%}, and we found {one_nn:.0%}")

    def disagreement(k):
        predicted = predictions(k, v.points, v.labels, v.test_points)
        return np.mean((predicted == "blue") != (v.p > 0.5))

    text.says("the regions agree much better", disagreement(21) < disagreement(1) / 3)
    text.says(f"Both give about {v.bayes_error:.0%}")
    text.says(f"Both give about {v.bayes_test_error:.0%}")
    text.says(
        f"levels off near the {v.limit:.1%}", v.one_neighbor[-4:] == approx(v.limit, abs=0.01)
    )
    text.says("within one percentage point", v.growing_k[-1] == approx(v.bayes_error, abs=0.01))

    lower = np.array(v.bayes_errors) / 100
    upper, measured = 2 * lower * (1 - lower), np.array(v.measured_errors) / 100
    inside = (lower < measured) & (measured < upper + 0.002)  # half of a standard error
    text.says("All eight problems lie inside the gray area, or on its edge", inside.sum() == 8)
    text.says("of 10% on a very large training set, then the Bayes error is at least 5%")
    text.says(f"The error is {v.wide_error:.1%}, above the bound of {v.upper_bound:.1%}")
    assert v.wide_error > v.upper_bound
    assert text.unchecked_percentages() == []

    answers = guide("Lesson 5")
    rng = np.random.default_rng(0)
    points, blue = rng.random((200_000, 1)), rng.random(200_000) < 0.8
    for k, claim, error in [(1, "0.2 = 32%", 0.32), (3, "0.2 = 26.2%", 0.262)]:
        predicted = predictions(k, points[::2], blue[::2], points[1::2])
        answers.says(claim, np.mean(predicted != blue[1::2]) == approx(error, abs=0.006))
    answers.says("The easy ones rise above it", v.average_error(1, 10, 40, rng) > 2 * upper[-1])


def test_dimensions(lessons):
    text, v = run_notebook(lessons / "6_dimensions.ipynb", figures=5)

    for d in (1, 2, 10, 100):
        text.says(f"| {d} | {v.sides[1000][d - 1]:.2f} |")
    text.says(f"the side is still {v.sides[10**9][-1]:.2f}")
    text.says("much nearer than the average point", v.nearest_share[2] < 0.1)
    text.says("more than 90% of the average distance", v.nearest_share[784] > 0.9)
    text.says(f"from {v.cube_errors[0]:.0f}% in two dimensions to {v.cube_errors[-1]:.0f}% in 784")
    text.says("about as low as it was with two", abs(100 * v.sheet_error - v.cube_errors[0]) < 1)

    same_values = np.array_equal(np.sort(v.images, axis=0), np.sort(v.shuffled, axis=0))
    text.says("Every pixel keeps its own set of values", same_values)
    text.says(f"The estimate is {v.estimates['curved sheet']:.0f} for the sheet")
    text.says(f"It is about {v.estimates['digits']:.0f} for the digits")
    text.says("several times as high", v.estimates["shuffled digits"] > 4 * v.estimates["digits"])
    few, all_axes = v.projected_errors[40], v.projected_errors[784]
    text.says(f"With 40 axes the error is {few:.1%}, and with all 784 it is {all_axes:.1%}")
    text.says("40 numbers serve k-NN as well as 784", few <= all_axes)
    assert text.unchecked_percentages() == []

    answers = guide("Lesson 6")
    answers.says(f"= {1 - 0.9**2:.0%} in two dimensions. 1 - 0.9¹⁰⁰ = {1 - 0.9**100:.3%} in 100")

    def projected(points):
        return points @ np.linalg.eigh(np.cov(points[:1000], rowvar=False))[1][:, -40:]

    answers.says(
        "no axis stands out", v.error_in_cube(784, np.random.default_rng(0), projected) > 0.4
    )


def test_cost(lessons):
    text, v = run_notebook(lessons / "7_cost.ipynb", figures=6)

    text.says(f'the answer is "{v.circle_model.predict([[2, 7.5]])[0]}"')
    text.says("A small radius leaves most images without an answer", v.unanswered[0] > 50)
    text.says("lets many other digits vote", v.unanswered[-1] == 0 and v.right[-1] < 70)
    text.says(f"gets {max(v.right):.0f}% right, while 3-NN gets {v.three_nn_right:.0f}%")
    text.says("a typical 2 is more than twice as far", v.typical[2] > 2 * v.typical[1])

    text.says(f"= {v.images.size / 1e6:.0f} million numbers")
    text.says(f"{v.images.nbytes / 1e6:.0f} MB as `uint8`, and {8 * v.images.size / 1e6:.0f} MB")
    text.says(f"need {10_000 * v.images.size / 1e9:.0f} billion subtractions")
    growth = v.sizes[-1] // v.sizes[0]
    text.says("grow **linearly**", v.megabytes[-1] / v.megabytes[0] == approx(growth))
    text.says("cost about twice as much", on_request(1 / 5 < v.times[-1] / v.times[0] / growth < 5))
    text.says(f"With {growth} times as many images, it goes from about {v.errors[0]:.0f}%")
    text.says(f"to about {v.errors[-1]:.0f}%")

    line = np.array([[1], [2], [3], [7], [8]])
    text.says("Two of the five points remain", v.condense(line, list("rrrbb")) == [0, 3])
    text.says(f"Only {len(v.kept)} of the 500 points remain")
    from_boundary = abs(np.hypot(*v.plane[v.kept].T) - 0.5**0.5)
    text.says("most of them near the boundary", np.median(from_boundary) < 0.1)
    condensed = KNeighborsClassifier(1).fit(v.plane[v.kept], v.plane_labels[v.kept])
    text.says("classifies all 500 correctly", condensed.score(v.plane, v.plane_labels) == 1)
    new = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    changed = np.mean(condensed.predict(new) != predictions(1, v.plane, v.plane_labels, new))
    text.says("some new queries get a different answer", 0 < changed < 0.05)

    nearest = v.kit.kneighbors(v.queries)[1][:, 0]
    squared = v.squared_distances(np.array([[1, 7]]), np.array([[4, 3]]))
    text.says(f"25 = {squared[0, 0]}.")
    text.says(
        "Both find the same rows", (v.search_by_loop(v.data, v.queries[:5]) == nearest[:5]).all()
    )
    text.says("Both find the same rows", (v.search_by_product(v.data, v.queries) == nearest).all())
    text.says(
        "more than ten times as fast",
        on_request(v.timings["loop"] > 10 * v.timings["matrix product"]),
    )
    text.says("are {:.0f} and {:.0f}.".format(*v.squared_lengths(v.clock_times - v.now)))
    text.says("The product gives 0 for both", not v.squared_distances(v.clock_times, v.now).any())

    text.says("always finds the right row", all(each["same answers"] for each in v.trials.values()))
    flat, deep = v.trials[2], v.trials[32]
    text.says("measures less than 1% of the rows", flat["rows measured (%)"] < 1)
    text.says("is faster than the product", on_request(flat["tree (ms)"] < flat["product (ms)"]))
    text.says("measures more than 99% of them", deep["rows measured (%)"] > 99)
    text.says("is slower than the product", on_request(deep["tree (ms)"] > deep["product (ms)"]))

    text.says(f"we get row {v.search_by_bounded_product(v.clock_times, v.now)[0]}, which is right")
    exact = v.squared_distances(v.data, v.queries)  # whole numbers, so nothing is rounded
    text.says("the result is a lower bound", (v.product_bounds(v.data, v.queries) <= exact).all())
    text.says("the answers are the same", (v.found_by_axes == nearest).all())
    text.says(f"only {v.candidate_counts.mean():.0f} of the {len(v.data):,} rows")
    assert text.unchecked_percentages() == []

    answers = guide("Lesson 7")
    rng = np.random.default_rng(1)  # as in the lesson's cell, with noise = 0.1
    assert np.array_equal(rng.uniform(-1, 1, (500, 2)), v.plane)
    noisy = v.condense(v.plane, v.inside != (rng.random(500) < 0.1))
    answers.says(f"It rises from {len(v.kept)} to {len(noisy)}.")
    found, counts = v.search_with_bounds(v.data, v.queries[:1], np.zeros((1, len(v.data))))
    answers.says(
        "Every row becomes a candidate", (found[0], counts[0]) == (nearest[0], len(v.data))
    )


def test_today(lessons):
    text, v = run_notebook(lessons / "8_today.ipynb", figures=2)

    to_b, to_c = np.linalg.norm([v.a - v.b, v.a - v.c], axis=1)
    text.says(f"A is nearer to C ({to_c:.1f}) than to B ({to_b:.1f})")
    text.says(f"5) = {v.cosine_similarity(v.a, v.b):.1f}.")
    text.says(f"For A and C it is {v.cosine_similarity(v.a, v.c):.0f}.")
    first, second, third = map(v.search, v.questions)
    text.says(f"The first question finds `{first[0]}`, and the second finds `{second[0]}`")
    text.says("it does not find `argmax`", "argmax" not in third)
    distances, _ = v.text_index.kneighbors([v.count_words("zzzz")], len(v.texts))
    text.says("is equally far from every text", np.ptp(distances) == 0)

    text.says(f"miss the true rating by {v.neighbors_miss:.2f}")
    text.says(f"misses by {v.baseline_miss:.2f}")

    recall = dict(zip(v.probe_counts, v.recalls, strict=True))
    time = dict(zip(v.probe_counts, v.times, strict=True))
    text.says(f"One probe finds {recall[1]:.0f}% of the true neighbors")
    text.says(f"Eight probes find {recall[8]:.0f}%")
    text.says("more than three times as fast", on_request(v.exact_time > 3 * time[8]))
    text.says("more recall and take more time", rises(v.recalls) and on_request(time[32] > time[1]))
    assert text.unchecked_percentages() == []

    answers = guide("Lesson 8")
    everywhere = np.sort(v.approximate_search(200))
    answers.says("The recall is 100%", np.array_equal(everywhere, np.sort(v.true_neighbors)))
    labels = datasets.load("mnist").train_labels
    right = labels[v.approximate_search(2)] == labels[-200:, None]
    right_if_exact = labels[v.true_neighbors] == labels[-200:, None]
    answers.says("usually has the same label", right.mean() > right_if_exact.mean() - 0.05)

"""Each R lesson knits from a fresh handout, and its output bears out its text and its answers."""

import re

import numpy as np
import pytest
from lesson_runs import guide, knit, rises
from pytest import approx  # noqa: PT013

from knn_scratch.classroom.handout import write_handout
from knn_scratch.datasets import r_digits

pytestmark = pytest.mark.r


@pytest.fixture
def lessons(tmp_path):
    write_handout(tmp_path / "handout")
    return tmp_path / "handout" / "lessons" / "R"


def variables(names):
    return {name: f"unname({name})" for name in names.split()}


def test_the_idea(lessons):
    text, v = knit(
        lessons / "1_the_idea.Rmd",
        figures=3,
        **variables("distances manhattan neighbors winner teams as_given backward tie weighted"),
        votes="as.vector(votes)",
        totals="as.vector(totals)",
        by_one="my_knn(1, train, labels, query)",
        on_the_right="cloud[1, ] > 50",
        right="sapply(c(1, 7), function(k) mean(my_knn_many(k, cloud, teams, cloud) == teams))",
        levels="length(unique(round(curves$uniform, 9)))",
        at_points="curves$distance[match(x, along)]",
        targets="targets",
        question="sapply(c(1, 3, 5), my_knn, train, labels, c(7, 3))",
    )

    text.says(rf"\sqrt{{9 + 16}} = {v.distances[0]}$")
    text.says("Point 1 is nearer than point 5 by Euclidean", v.distances[0] < v.distances[4])
    text.says("but farther by Manhattan distance", v.manhattan[0] > v.manhattan[4])
    text.says("the neighbors are points {}, {} and {}".format(*v.neighbors))
    text.says(f"{v.winner} wins by two votes to one", sorted(v.votes) == [1, 2])
    text.says(f"With k = 1 only point {v.neighbors[0]} votes, and {v.by_one} wins")
    blue = v.teams == "blue"
    text.says(
        "more common on the right", blue[v.on_the_right].mean() > blue[~v.on_the_right].mean()
    )
    text.says("With k = 1, every training point lies in a region of its own", v.right[0] == 1)
    text.says("With k = 7, some points are outvoted", v.right[1] < 1)
    text.says(f"The answer is {v.as_given} for the points as given, and {v.backward} for")
    text.says("the first in alphabetical order", v.tie == "blue")
    text.says("1/1 = {:.0f} and red gets 1/2 + 1/3 = {:.2f}".format(*v.totals))
    text.says(f"So {v.weighted} wins now")
    text.says("is a staircase", v.levels < 10)
    text.says("passes through every training point", v.at_points == approx(v.targets))
    assert text.unchecked_percentages() == []
    guide("Lesson 1").says(", ".join(v.question).capitalize())


def test_choosing_k(lessons):
    text, v = knit(
        lessons / "2_choosing_k.Rmd",
        figures=4,
        **variables("ks training_errors test_errors squared_bias variance average_prediction"),
        **variables("best cheating copy_errors selection_errors"),
        loo_k="chosen$k",
        loo_errors="chosen$error",
    )
    training = dict(zip(v.ks, v.training_errors, strict=True))
    test = dict(zip(v.ks, v.test_errors, strict=True))

    text.says("it **overfits**", training[1] < training[15] and test[1] > test[15])
    text.says("it **underfits**", training[150] > training[15] and test[150] > test[15])
    text.says(f"are an error rate of {3 / 20:.0%} and an accuracy of {17 / 20:.0%}")
    text.says(f"At k = 1 the training error is {training[1]:.0f}%")
    text.says(f"the test error there is {test[1]:.1f}%")
    text.says("first falls and then rises", rises([test[k] for k in (15, 9, 5, 3, 1)]))
    text.says("first falls and then rises", rises([test[k] for k in (25, 65, 101, 150)]))
    text.says(f"It is {test[15]:.1f}% at k = 15, and {test[150]:.1f}% at k = 150")

    bias, variance = v.squared_bias, v.variance  # for k = 1, 8 and 40
    text.says("their average is close to the truth", variance[0] > 20 * bias[0])
    text.says("all too flat", bias[2] > 5 * variance[2] and np.ptp(v.average_prediction) < 1)
    text.says("the prediction is also about 0.16", variance[0] == approx(0.16, abs=0.01))
    text.says("about 0.02 for k = 8", variance[1] == approx(0.02, abs=0.01))
    text.says("that adds bias", rises(bias))
    text.says("k = 8 has the smallest sum", np.argmin(bias + variance) == 1)

    chosen = v.ks[v.best - 1]
    text.says(f"would be 30 / 200 = {(5 + 7 + 4 + 6 + 8) / 200:.0%}")
    text.says(f"it chose k = {chosen}.")
    text.says("within one percentage point", test[chosen] < v.test_errors.min() + 1)
    standard_error = np.sqrt(0.15 * 0.85 / 200)
    text.says(f"For 15% on 200 points, the standard error is {100 * standard_error:.1f} percentage")
    text.says(f"Leave-one-out chooses k = {v.loo_k}. The two methods disagree", v.loo_k != chosen)
    near_best = v.loo_errors < v.loo_errors.min() + standard_error
    text.says("many values of k have errors that differ by less", near_best.sum() > 20)

    text.says("report {:.0f}%, but the real error is {:.0f}%".format(*v.cheating))
    text.says("lower the error from {:.0f}% to {:.0f}%".format(*v.copy_errors))
    leaky, honest = v.selection_errors
    text.says(f"on all points give an error of {leaky:.0f}%")
    text.says(f"alone give {honest:.0f}%, which is about as bad as guessing", honest > 40)
    assert text.unchecked_percentages() == []


def test_digits(lessons, load):
    load("r-digits")
    # The lesson downloads the same file as Python does. Here it gets it from Python's cache.
    path = lessons / "4_digits.Rmd"
    source = path.read_text("utf-8")
    address = re.search(r"address <- paste0\((.*?)\)", source, re.S)[1]
    assert "".join(re.findall('"(.*?)"', address)) == r_digits.SOURCE.url + "digits.rda"
    cached = r_digits.SOURCE.fetch() / "digits.rda"
    path.write_text(source.replace(address, f'"{cached.as_uri()}"'), "utf-8")

    text, v = knit(
        path,
        figures=4,
        **variables("distances my_labels on_training on_test on_fives in_both from_global"),
        **variables("same_answers by_k best_k by_distance truth predicted right_neighbors"),
        shape="dim(digits)",
        copies="all(c(digits[, 4401:5500]) == c(digits[, 5501:7700]))",
        traps="sapply(traps, deparse)",
        too_blurred="""{
            mix <- outer(1:16, 1:16, function(i, j) dnorm(i - j, sd = 4))
            loo_error(blur(train), "euclidean")
        }""",
    )

    text.says("Each of the {1:,} columns is one image, written as a list of {0}".format(*v.shape))
    text.says("those two blocks are copies of the fives", v.copies)
    first_six = [0, 1805.859, 1456.509, 1547.326, 2067.671, 1897.901]
    text.says("The first distance is 0", v.distances[:6] == approx(first_six, abs=0.001))
    text.says("There are no mistakes", (v.on_training == v.my_labels).all())
    zeros, eights = (v.on_test != v.my_labels).reshape(2, 100).sum(axis=1)
    text.says(f"Now {zeros} zero and {eights} eights are wrong")
    text.says("one image is in both sets", v.in_both == "V10000")
    text.says(f"calls {np.sum(v.on_fives == 0)} of the fives a zero")
    text.says(f"the other {np.sum(v.on_fives == 8)} an eight")

    signed, k_too_large, k_zero, short_query, over_matrix, winner = v.traps
    text.says(f"number to 5 is {signed}, and not 4")
    text.says("adds `NA`", k_too_large == "c(2L, 3L, 1L, NA, NA)")
    text.says("k = 0 gives one neighbor", k_zero == "2L")
    text.says("R repeats a vector that is too short", short_query == "c(0, 0, 2, 2)")
    text.says("visits each *cell* of a matrix", over_matrix == "c(1, 2, 3, 4)")
    text.says(f"gives the string {winner},")
    text.says("and got zeros", v.from_global.tolist() == [0, 0])
    text.says("the kit's functions, which replace ours", v.same_answers)

    uniform, weighted = v.by_k.T
    gain = weighted[0] - weighted.min()
    text.says(
        f"k = {v.best_k} with distance weights, at {weighted.min():.2f}%",
        weighted.min() < uniform.min(),
    )
    text.says("hardly better than k = 1", gain < 0.2)
    text.says("k = 2 is worse than both k = 1 and k = 3", uniform[:3].argmax() == 1)
    manhattan, euclidean, blurred = v.by_distance
    text.says("Manhattan distance is worse than Euclidean", manhattan > euclidean)
    text.says(f"Blurring lowers the error from {euclidean:.2f}% to {blurred:.2f}%")
    text.says("more than the choice of k gained", euclidean - blurred > gain)

    mistakes = np.column_stack([v.truth, v.predicted])[v.truth != v.predicted]
    pairs, counts = np.unique(mistakes, axis=0, return_counts=True)
    text.says(f"gets {len(mistakes)} of the {len(v.truth):,} test images wrong")
    text.says("The most common mistake is a {} read as a {}".format(*pairs[counts.argmax()]))
    text.says(f"For {np.sum(v.right_neighbors == 5)} images all five neighbors are right")
    text.says(f"for {np.sum(v.right_neighbors == 0)} images none is")
    assert text.unchecked_percentages() == []
    guide("Lesson 4 in R").says("rises above the error without blurring", v.too_blurred > euclidean)

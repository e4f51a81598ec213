import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from knn_scratch import KNeighborsClassifier, KNeighborsRegressor, RadiusNeighborsClassifier, plots
from knn_scratch.errors import InputError
from knn_scratch.plots import style

DATA = np.array([[0, 0], [1, 0], [0, 1], [9, 9], [8, 9]])
LABELS = ["red", "red", "blue", "blue", "blue"]
AWKWARD = [r"$\nonsense$", "_hidden", "$5 to $10", r"\$", "two\nlines"]


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure()).figure.subplots()


def shown_text(ax):
    """Render as SVG, in which plain text stays a string and a formula would not."""
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg := io.StringIO(), format="svg")
    return svg.getvalue()


def test_the_scatter_demo(ax):
    model = KNeighborsClassifier(3).fit(DATA, LABELS)
    assert plots.vote(DATA, LABELS, [0.1, 0], model.explain([0.1, 0]), ax=ax) is ax
    looks = {line.get_label(): (line.get_color(), line.get_marker()) for line in ax.lines}
    assert (looks["red"], looks["blue"]) == ((style.RED, "^"), (style.BLUE, "s"))
    assert [line[1].tolist() for line in ax.collections[0].get_segments()] == DATA[:3].tolist()
    assert ax.get_title() == "★ is red (2 of 3 votes)"
    assert ax.get_aspect() == 1


def test_features_of_very_different_scale_fill_the_axes_and_say_so(ax):
    frame = pd.DataFrame(DATA * [1, 1000], columns=["length", "mass"])
    plots.regions(KNeighborsClassifier(1).fit(frame, LABELS), frame, LABELS, ax=ax)
    assert (ax.get_aspect(), ax.get_ylabel()) == ("auto", "mass")
    assert ax.get_xlabel().startswith("length\n(not to scale")
    assert ax.get_xlim() == pytest.approx((-0.72, 9.72))


@pytest.mark.parametrize(
    ("model", "verdict"),
    [
        (KNeighborsClassifier(1), "red (1 of 1 vote)"),
        (KNeighborsClassifier(4), "blue (a tie: the smallest wins)"),
        (KNeighborsClassifier(2, weights="distance"), "red (100% of the weight)"),
        (RadiusNeighborsClassifier(0.1, outlier_label="?"), "? (no neighbors)"),
    ],
)
def test_verdicts(ax, model, verdict):
    explanation = model.fit(DATA, LABELS).explain([0.4, 0])
    assert plots.vote(DATA, LABELS, [0.4, 0], explanation, ax=ax).get_title() == f"★ is {verdict}"


def test_a_class_keeps_its_look_while_another_is_absent(ax):
    plots.points([[0, 0]], [1], classes=[0, 1], ax=ax)
    assert [line.get_marker() for line in ax.lines if len(line.get_xdata())] == ["s"]


def test_many_classes_all_look_different():
    assert len(set(style.looks(range(99)).values())) == 99


def test_regions_have_the_color_of_the_prediction_and_are_the_right_way_up(ax):
    model = RadiusNeighborsClassifier(2, outlier_label="?").fit(DATA[1:4], LABELS[1:4])
    plots.regions(model, DATA, LABELS, extent=(0, 10, -1, 9), resolution=40, ax=ax)
    (image,) = ax.images
    assert image.origin == "lower"
    red, _, blue = np.moveaxis(image.get_array(), 2, 0)
    assert red[1, 8] > blue[1, 8]
    assert red[-1, -4] < blue[-1, -4]
    assert red[1, -1] == blue[1, -1] == 1


def test_a_circle_is_in_view(ax):
    plots.circle([5, 5], 4, ax=plots.points([[5, 5]], ["a"], ax=ax))
    assert ax.get_xlim()[0] <= 1 < 9 <= ax.get_xlim()[1]


def test_the_regression_curve_meets_the_data_with_distance_weights(ax):
    X, y = [[0.1234], [1.777], [3]], [5, -1, 2]
    plots.regression(KNeighborsRegressor(3, weights="distance").fit(X, y), X, y, ax=ax)
    assert np.interp(np.ravel(X), *ax.lines[1].get_data()).tolist() == y


@pytest.mark.parametrize(("shape", "given"), [((16, 16), None), ((28, 28), None), ((4, 9), (4, 9))])
def test_images_are_upright_and_dark_on_light(ax, shape, given):
    image = np.full(shape, -1.0)
    image[0, 1] = 1
    plots.digit(image.ravel(), shape=given, ax=ax)
    assert np.argwhere(ax.images[0].get_array()[..., 0] < 0.5).tolist() == [[0, 1]]
    assert ax.yaxis_inverted()


def test_color_images_keep_their_color(ax):
    plots.digit(np.tile([255, 0, 0], (2, 2, 1)), ax=ax)
    assert ax.images[0].get_array()[0, 0].tolist() == [1, 0, 0]


def test_neighbors_are_captioned_nearest_first(ax):
    data = np.array([[9, 0, 0, 0], [0, 0, 0, 0], [3000, 0, 0, 0]])
    explanation = KNeighborsClassifier(3).fit(data, list("aba")).explain([1.5, 0, 0, 0])
    plots.neighbors([1.5, 0, 0, 0], data, explanation, truth="b", ax=ax)
    captions = ["query\nb", "b\nat 1.5", "a\nat 7.5", "a\nat 2998"]
    assert [text.get_text() for text in ax.texts] == captions
    assert ax.get_title("left") == "Verdict: a (2 of 3 votes)"


def test_long_captions_do_not_overlap(ax):
    plots.digits(np.eye(25)[:20], ["a rather long label"] * 20, ax=ax).figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_one_mistake_stands_out_among_thousands_of_right_answers(ax):
    plots.confusion([4, 4, 9], [4, 9, 9], times=[5000, 1, 7000], ax=ax)
    (image,) = ax.images
    assert image.norm(image.get_array()).tolist() == [[None, 1], [0, None]]
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "5000", (1, 0): "1", (1, 1): "7000"}


def test_of_many_classes_the_most_confused_are_shown(ax):
    plots.confusion([*range(5000), 4321, 4321], [*range(5000), 77, 77], ax=ax)
    names = [label.get_text() for label in ax.get_yticklabels()]
    assert len(names) == 15
    assert {"77", "4321"} <= set(names)
    assert "2" in [text.get_text() for text in ax.texts]


def test_curves_differ_in_shape_as_well_as_color(ax):
    plots.curve([1, 2], [3, 4], [2, 3], [4, 5], ax=plots.curve([1, 2], [0, 1], ax=ax))
    assert [line.get_marker() for line in ax.lines] == ["^", "s"]
    assert len(ax.collections) == 1


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plots.points(DATA, AWKWARD, ax=ax),
        lambda ax: plots.digits(np.eye(9)[:5], AWKWARD, ax=ax),
        lambda ax: plots.confusion(AWKWARD, AWKWARD[::-1], ax=ax),
        lambda ax: [plots.curve([0], [0], label=label, ax=ax) for label in AWKWARD],
    ],
)
def test_labels_stay_text(ax, draw):
    draw(ax)
    text = shown_text(ax)
    assert all(label.replace("\n", " ") + "</text>" in text for label in AWKWARD)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.points([[1, 2, 3]], [0]), "3 features; choose 2"),
        (lambda: plots.digits(np.zeros((2, 10))), r"give shape=\(height, width\)"),
        (lambda: plots.digits(np.zeros((0, 4))), "one or more images"),
        (lambda: plots.digits(np.zeros((2, 4)), ["a"]), "1 captions for 2 images"),
        (lambda: plots.digits(np.zeros((2, 4)), columns=0), "at least 1"),
        (lambda: plots.regression(None, DATA, range(5)), "only 1"),
    ],
)
def test_bad_input(draw, message):
    with pytest.raises(InputError, match=message):
        draw()

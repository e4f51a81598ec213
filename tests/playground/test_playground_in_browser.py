"""What Chromium shows in each of the playground's three places, held against the Python API."""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import browsing
import numpy as np
import pytest
from browsing import DigitsView, Notebook, PointsView, open_page
from click.testing import CliRunner

from knn_scratch import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    RadiusNeighborsClassifier,
    choose_k,
    datasets,
)
from knn_scratch.cli import main
from knn_scratch.images.conventions import Conventions, ink_of
from knn_scratch.playground import samples
from knn_scratch.playground.lesson_pages import link_to
from knn_scratch.playground.page import WEB
from knn_scratch.playground.scene import Scene
from knn_scratch.recipes import RecipeClassifier

pytestmark = pytest.mark.browser

COLORS = np.array([[204, 51, 17], [0, 119, 187], [0, 153, 136], [238, 153, 51], [170, 68, 153]])
FOUR = [[(0.55, 0.15), (0.3, 0.55), (0.75, 0.55)], [(0.6, 0.3), (0.55, 0.85)]]
MARKUP = "<img src=x onerror=alert(1)>"
WHOLE_PAGES = ["served", "site"]
PLACES = [*WHOLE_PAGES, "widget"]


@pytest.fixture(scope="module")
def browser():
    with browsing.chromium() as started:
        yield started


@pytest.fixture(scope="module")
def served():
    with browsing.command("play") as (_, address):
        yield address


@pytest.fixture(scope="module")
def site_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "a course"
    pyodide = browsing.web_tools() / "pyodide"
    result = CliRunner().invoke(main, ["site", str(folder), "--pyodide", str(pyodide)])
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="module")
def site(site_folder):
    with browsing.web_host(site_folder.parent) as address:
        yield f"{address}a%20course/"


@pytest.fixture(scope="module")
def notebook(browser, tmp_path_factory):
    with browsing.jupyter_lab(tmp_path_factory.mktemp("jupyter")) as address:
        page = open_page(browser, address, (1300, 1300))
        yield Notebook(page)
        page.context.close()
    assert page.faults == []


@pytest.fixture
def visit(browser):
    """Open pages, and check afterward that none had a script error or left 127.0.0.1."""
    pages = []

    def opened(address, **options):
        pages.append(open_page(browser, address, **options))
        return pages[-1]

    yield opened
    for page in pages:
        page.context.close()
        assert page.faults == []


@pytest.fixture
def points_in(request, visit):
    def opened(place, **options):
        if place != "widget":
            return PointsView(visit(request.getfixturevalue(place), **options).locator("body"))
        notebook = request.getfixturevalue("notebook")
        code = "from knn_scratch import playground\nwidget = playground.play()\nwidget"
        return PointsView(notebook.show(code), notebook)

    return opened


def number(text):
    return float(text.replace(",", "").removesuffix("%"))


def model_of(scene):
    """Fit the public classes to a scene, without any of the playground's code."""
    points, options = np.array(scene["points"]), {key: scene[key] for key in ("metric", "weights")}
    if not scene["classes"]:
        X, y = points[:, :1], points[:, 1]
        return KNeighborsRegressor(scene["k"], **options).fit(X, y), X, y
    X, y = points * [1, scene["stretch"]], np.array(scene["classes"])[scene["labels"]]
    if scene["radius"] is None:
        return KNeighborsClassifier(scene["k"], **options).fit(X, y), X, y
    return (
        RadiusNeighborsClassifier(scene["radius"], outlier_label="None", **options).fit(X, y),
        X,
        y,
    )


def check_classification(view, colors=COLORS):
    """Hold the vote, the errors and the painted regions against the API. Return the scene."""
    scene = view.scene()
    model, X, y = model_of(scene)
    query = np.multiply(scene["query"], [1, scene["stretch"]])
    vote = model.explain(query)
    check_vote(view, vote)
    assert number(view.part("training").inner_text()) == pytest.approx(
        100 * (1 - model.score(X, y)), abs=0.051
    )
    assert number(view.part("leftOut").inner_text()) == pytest.approx(
        100 * (1 - model.score(None, y)), abs=0.051
    )

    # Look at places that no marker, ball or border covers.
    low, span = view.corners[0], np.ptp(view.corners, axis=0)
    places = low + span * np.random.default_rng(0).uniform(0.02, 0.98, (1500, 2))
    around = places[:, None] + 0.008 * span * (np.indices((5, 5)).reshape(2, -1).T - 2) / 2
    queries = around.reshape(-1, 2) * [1, scene["stretch"]]
    labels = model.predict(queries).reshape(len(places), -1)
    is_tied = model.is_tied(queries).reshape(len(places), -1).any(axis=1)
    markers = np.array([*scene["points"], scene["query"]])
    reach = scene["radius"] or vote.distances[-1]
    ball = (reach / np.array([1, scene["stretch"]])) + 0.01 * span
    is_clear = (
        (labels == labels[:, :1]).all(axis=1)
        & ~is_tied
        & (abs((places[:, None] - markers) / span).max(axis=2).min(axis=1) > 0.035)
        & (abs(places - scene["query"]) > ball).any(axis=1)
    )
    assert is_clear.sum() > 100
    # A tint of a color lies on the line from white to that color.
    palette = 255 - np.vstack([colors[: len(scene["classes"])], [221, 221, 221]])
    likeness = (
        (255 - view.colors_at(places[is_clear])) @ palette.T / np.linalg.norm(palette, axis=1)
    )
    painted = np.array([*scene["classes"], "None"])[likeness.argmax(axis=1)]
    assert painted.tolist() == labels[is_clear, 0].tolist()
    return scene


def check_vote(view, vote):
    assert view.part("prediction").inner_text() == vote.prediction
    assert ("tie" in view.part("reason").inner_text()) == (vote.tie_rule is not None)
    nearest = view.table("nearest")
    assert [int(row[0]) for row in nearest] == vote.rows[:5].tolist()
    assert [row[1] for row in nearest] == vote.labels[:5].tolist()
    assert [number(row[2]) for row in nearest] == pytest.approx(vote.distances[:5], rel=0.006)
    for name, _, shown in view.table("tally"):
        unit = vote.weights.sum() / 100 if shown.endswith("%") else 1
        assert number(shown) == pytest.approx(vote.tally.get(name, 0) / unit, abs=0.501)


@cache
def digit_models(n_images):
    mnist = datasets.load("mnist")
    mnist = mnist.sample(n_images, 200) if n_images else mnist
    models = {"plain": KNeighborsClassifier(5), "recipe": RecipeClassifier("best")}
    return mnist, {part: m.fit(mnist.train_data, mnist.train_labels) for part, m in models.items()}


def check_digits(view, n_images, on_pyodide):
    """Hold both votes against the API, for the image that the page says it saw. Return that."""
    mnist, models = digit_models(n_images)
    (seen,) = view.pictures("seen")
    assert f"{len(mnist.train_data):,} training images" in view.part("about").inner_text()
    for part, model in models.items():
        vote, panel = model.explain(seen), view.part(part)
        assert panel.locator(".verdict strong").inner_text() == str(vote.prediction)
        titles = panel.locator("figure").evaluate_all("all => all.map((figure) => figure.title)")
        rows = [int(title.split()[-1]) for title in titles]
        assert panel.locator("figure b").all_inner_texts() == list(
            map(str, mnist.train_labels[rows])
        )
        assert np.array_equal(view.pictures(part), mnist.train_data[rows])
        distances = list(map(number, panel.locator("figcaption").all_inner_texts()))
        if on_pyodide and part == "recipe":
            # The recipe rounds float32 results to bytes, and WebAssembly rounds a few differently.
            assert distances == pytest.approx(vote.distances, rel=0.025)
            assert len(set(rows) - set(vote.rows.tolist())) <= 1
        else:
            assert distances == pytest.approx(vote.distances, rel=0.006)
            assert rows == vote.rows.tolist()
    return seen


@pytest.mark.parametrize("place", PLACES)
def test_editing_points_and_changing_every_setting(points_in, place):
    view = points_in(place)
    first = check_classification(view)
    assert first["points"] == samples.make("blobs").points.tolist()

    view.drag(first["points"][7], (90, 10))
    view.choose("Add D")
    view.click((10, 92))
    view.click(first["points"][3], button="right")
    view.choose("Move the star")
    view.click((88, 40))
    view.slide("k", 6)
    scene = check_classification(view)
    expected = [*np.delete(first["points"], 3, axis=0), (10, 92)]
    expected[6] = (90, 10)
    assert np.array(scene["points"]) == pytest.approx(np.array(expected), abs=0.5)
    assert (scene["labels"][-1], scene["k"]) == (3, 6)
    assert scene["query"] == pytest.approx([88, 40], abs=0.5)

    view.select("moons")
    view.choose("Manhattan", "1 / distance")
    view.slide("stretch", 12)
    scene = check_classification(view)
    assert scene["points"] == samples.make("moons").points.tolist()
    assert (scene["metric"], scene["weights"], scene["stretch"]) == ("manhattan", "distance", 4)
    _, X, y = model_of(scene)
    best = choose_k(X, y, 50, folds="loo", weights=["distance"], metric="manhattan").best
    assert view.part("bestAt").inner_text() == f"Lowest, at k = {best.k}"

    view.press("No stretch")
    view.choose("Chebyshev", "In a radius")
    view.slide("radius", 8)
    scene = check_classification(view)
    assert (scene["metric"], scene["radius"], scene["stretch"]) == ("chebyshev", 9, 1)
    assert view.part("empty").is_visible()

    view.choose("The k nearest")
    view.select("wave")
    scene = view.scene()
    model, X, y = model_of(scene)
    (predicted,) = model.predict([scene["query"][:1]])
    assert number(view.part("prediction").inner_text()) == pytest.approx(predicted, rel=0.001)
    missed = np.sqrt(np.mean((model.predict(None) - y) ** 2))
    assert number(view.part("leftOut").inner_text()) == pytest.approx(missed, rel=0.006)
    x = np.linspace(1, 75, 40)[:, None]
    on_curve = view.colors_at(np.column_stack([x, model.predict(x)]))
    assert np.mean(abs(on_curve - COLORS[0]).max(axis=1) < 40) > 0.8  # the rest are at steps


@pytest.mark.parametrize("place", PLACES)
def test_drawing_a_digit(request, visit, place):
    if place == "widget":
        code = (
            "from knn_scratch import datasets, playground\n"
            "playground.draw(datasets.load('mnist').sample(10_000, 200))"
        )
        view = DigitsView(request.getfixturevalue("notebook").show(code))
    else:
        view = DigitsView(visit(request.getfixturevalue(place) + "#digits").locator("body"))
    n_images = None if place == "served" else 10_000
    mnist, _ = digit_models(n_images)

    view.draw(FOUR)
    seen = check_digits(view, n_images, place == "site")
    expected = Conventions.of(mnist.train_data, (28, 28)).place(ink_of(FOUR))
    assert abs(seen - expected).mean() < 3  # the mouse moves by whole pixels
    assert view.part("prediction").all_inner_texts() == ["4", "4"]

    if place != "widget":  # JupyterLab needs its random numbers
        view.page.evaluate("() => { Math.random = () => 0.25; }")
    view.press("Try a test image")
    row, label = re.findall(r"\d+", view.part("about").inner_text())[:2]
    assert np.array_equal(check_digits(view, n_images, place == "site"), mnist.test_data[int(row)])
    assert mnist.test_labels[int(row)] == int(label)

    view.press("Clear")
    view.draw([[(0.5, 0.5)]])  # a mere click is no digit
    assert view.part("prediction").all_inner_texts() == ["?", "?"]


def test_the_vote_and_the_ball_follow_the_pointer(points_in):
    view = points_in("served")
    view.choose("Manhattan")
    scene = view.scene()
    model, _, _ = model_of(scene)
    view.page.mouse.move(*view.on_screen((88, 36)))
    view.settle()
    place = list(map(float, re.findall(r"[\d.]+", view.part("where").inner_text())))
    assert place == pytest.approx([88, 36], abs=0.5)
    vote = model.explain(place)
    check_vote(view, vote)
    along = np.linspace(0, 1, 50)[:, None]
    edge = place + vote.distances[-1] * np.hstack([-along, along - 1])  # one side of a diamond
    assert np.mean(view.colors_at(edge).max(axis=1) < 150) > 0.3  # it is dashed
    view.leave()
    check_vote(view, model.explain(scene["query"]))


@pytest.mark.parametrize("place", ["served", "widget"])
def test_the_keyboard_alone(points_in, place):
    view = points_in(place)
    first = view.scene()
    view.canvas.focus()
    for key in ["ArrowRight"] * 5 + ["ArrowUp", "5", "Space", "ArrowDown", "ArrowDown", "Space"]:
        view.page.keyboard.press(key)
    view.settle()
    scene = check_classification(view)
    moved = np.add(first["query"], [10, -2]).tolist()
    assert (scene["points"][-1], scene["labels"][-1], scene["query"]) == (moved, 4, moved)

    view.page.keyboard.press("Delete")
    view.settle()
    assert view.scene()["points"] == first["points"]
    view.page.keyboard.press("Control+z")
    view.settle()
    assert view.scene()["points"] == scene["points"]


def test_a_finger_on_a_phone(points_in):
    view = points_in(
        "served", size=(360, 740), has_touch=True, is_mobile=True, device_scale_factor=2
    )
    page, first = view.page, view.scene()
    lonely = int(np.argmax(np.sum(first["points"], axis=1)))
    browsing.swipe(
        page, [view.on_screen(at) for at in (first["points"][lonely], (80, 50), (90, 10))]
    )
    view.root.get_by_role("radio", name="Add E").tap()
    page.touchscreen.tap(*view.on_screen((8, 8)))
    view.settle()
    scene = check_classification(view)
    assert scene["points"][lonely] == pytest.approx([90, 10], abs=1)
    assert (scene["points"][-1], scene["labels"][-1]) == (pytest.approx([8, 8], abs=1), 4)
    view.root.get_by_role("radio", name="Remove a point").tap()
    page.touchscreen.tap(*view.on_screen((8, 8)))
    view.settle()
    assert view.scene()["labels"] == first["labels"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.get_by_role("link", name="Digits").tap()
    digits = DigitsView(page.locator("body"))
    for stroke in FOUR:
        browsing.swipe(page, digits.on_screen(stroke))
    digits.settle()
    assert digits.part("prediction").all_inner_texts() == ["4", "4"]
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_drawing_with_the_keyboard(visit, served):
    view = DigitsView(visit(served + "#digits").locator("body"))
    view.part("pad").focus()
    seven = ["ArrowRight"] * 6 + ["ArrowDown", "ArrowDown", "ArrowLeft"] * 5
    for key in ["Space", *seven, "Space"]:
        view.page.keyboard.press(key)
    view.settle()
    assert view.part("prediction").all_inner_texts() == ["7", "7"]


def test_it_fits_a_projector_without_scrolling(points_in):
    view = points_in("served")
    view.slide("classes", 5)
    for width, height in [(1024, 768), (1280, 720), (1280, 800), (1920, 1080)]:
        view.page.set_viewport_size({"width": width, "height": height})
        view.settle()
        box = view.root.bounding_box()
        assert box["x"] + box["width"] <= width
        assert box["y"] + box["height"] <= height
        assert view.canvas.bounding_box()["height"] > 0.55 * height


def test_building_a_scene_from_nothing(points_in):
    view = points_in("served")
    view.press("Clear")
    assert view.part("reason").inner_text() == "add a point"
    view.choose("Add B")
    view.click((20, 20))
    assert view.part("reason").inner_text() == "1 of 1 vote"
    view.press("New sample")
    assert len(view.scene()["points"]) == 60
    for _ in range(3):
        view.press("Undo")
    assert check_classification(view) == samples.make("blobs").as_json()


def test_a_link_from_one_place_opens_the_scene_in_the_others(points_in, visit, site):
    view = points_in("served", permissions=["clipboard-read", "clipboard-write"])
    view.select("rings")
    view.slide("k", 9)
    view.page.get_by_role("button", name="Copy link").click()
    view.page.get_by_role("button", name="Copied").wait_for()
    link, scene = view.page.evaluate("navigator.clipboard.readText()"), view.scene()
    assert len(link) < 1000
    on_site = PointsView(visit(site + link[link.index("#") :]).locator("body"))
    assert check_classification(on_site) == scene
    with browsing.command("play", "--scene", link) as (_, address):
        assert PointsView(visit(address).locator("body")).scene() == scene


def test_names_in_a_link_stay_text(visit, served):
    scene = Scene.of([[0, 0], [1, 1], [2, 0]], [MARKUP, MARKUP, "b"]).as_json()
    view = PointsView(visit(served + link_to(scene)).locator("body"))
    assert view.part("prediction").inner_text() == MARKUP
    assert view.page.locator("img").count() == 0


def test_a_damaged_link_is_named_and_the_page_still_works(visit, served):
    scene = samples.make("rings").as_json()
    for link in (link_to(scene)[:-20], link_to(scene | {"k": -1})):
        view = PointsView(visit(served + link).locator("body"))
        assert "link is damaged" in view.page.get_by_role("alert").inner_text()
        assert view.root.get_by_label("Set of points").input_value() == "blobs"


def test_the_commands_options_and_a_stopped_server(visit):
    with browsing.command("play", "--points", "400", "-k", "7", "--seed", "4") as (
        process,
        address,
    ):
        view = PointsView(visit(address).locator("body"))
        assert view.scene() == samples.make("blobs", 400, seed=4).changed(k=7).as_json()
        model, _, y = model_of(view.scene())
        assert view.part("leftOut").inner_text() == f"{1 - model.score(None, y):.1%}"
        process.kill()
        view.page.get_by_role("alert").filter(has_text="The server has stopped").wait_for()


def test_knn_draw_opens_on_the_digits_with_the_chosen_model(visit, tmp_path):
    few = datasets.load("mnist").sample(600, 10)
    images, test_images = (
        255 - part.reshape(-1, 28, 28) for part in (few.train_data, few.test_data)
    )
    arrays = {"x_train": images, "y_train": few.train_labels}
    np.savez(tmp_path / "dark.npz", **arrays, x_test=test_images, y_test=few.test_labels)
    options = ["-k", "2", "--metric", "manhattan"]
    with browsing.command("draw", tmp_path / "dark.npz", *options) as (_, address):
        view = DigitsView(visit(address).locator("body"))
        view.draw(FOUR)
        model = KNeighborsClassifier(2, metric="manhattan").fit(few.train_data, few.train_labels)
        vote = model.explain(view.pictures("seen")[0])
        assert np.array_equal(view.pictures("plain"), few.train_data[vote.rows])
        assert "Manhattan" in view.part("plain").inner_text()


def test_the_widget_on_a_users_own_table(notebook):
    rng = np.random.default_rng(1)
    kinds = rng.integers(2, size=40)
    table = {
        "length (m)": rng.normal(1 + kinds / 5, 0.1).round(2).tolist(),
        MARKUP: rng.normal(4000, 700, 40).round().tolist(),
        "kind": np.array(["blue", "red"])[kinds].tolist(),
    }
    code = (
        "import pandas\nfrom knn_scratch import playground\n"
        f"table = pandas.DataFrame({json.dumps(table)})\n"
        "widget = playground.play(table.iloc[:, :2], table.kind, k=5)\nwidget"
    )
    view = PointsView(notebook.show(code), notebook)
    view.corners = np.array(view.scene()["corners"])
    view.press("Equal spreads")
    view.choose("Add red")
    view.click(view.corners[0] + 0.03 * np.ptp(view.corners, axis=0))
    scene = check_classification(view, COLORS[[1, 0]])  # "blue" is blue, though it comes first

    X, y = map(np.array, notebook.value_of("[widget.X, widget.y]"))
    assert y.tolist() == [*table["kind"], "red"]
    assert X[:-1, 0].tolist() == table["length (m)"]
    assert X[:-1, 0].std() == pytest.approx(X[:-1, 1].std(), rel=0.01)
    rows = notebook.value_of("widget.model.explain(widget.query).rows")
    assert [int(row[0]) for row in view.table("nearest")] == rows
    view.select("rings")
    view.select("own")
    assert view.scene()["points"] == scene["points"][:-1]


def test_pyodide_from_another_host(visit, site_folder, tmp_path):
    """This is how a site gets Pyodide by default, with 127.0.0.1 in place of its makers' host."""
    with browsing.web_host(site_folder / "pyodide", wasm_type="application/octet-stream") as other:
        options = ["--pyodide", other, "--images", "100"]
        assert CliRunner().invoke(main, ["site", str(tmp_path / "site"), *options]).exit_code == 0
        with browsing.web_host(tmp_path / "site") as address:
            page = visit(address)
            page.wait_for_function("document.querySelector('progress')?.value > 0")
            check_classification(PointsView(page.locator("body")))
            assert page.locator("progress").count() == 0


@pytest.mark.parametrize("missing", ["pyodide.mjs", ".wasm", ".whl", "kit.zip", "worker.js"])
def test_the_site_says_when_python_cannot_load(visit, site_folder, missing):
    with browsing.web_host(site_folder, missing) as address:
        page = visit(address)
        alert = page.get_by_role("alert").filter(has_text="could not be loaded")
        assert missing in alert.inner_text()
        page.get_by_role("link", name="Lessons").click()
        page.locator(".lessons a").first.wait_for()


def test_a_site_opened_as_a_file_says_what_to_do(visit, site_folder):
    visit((site_folder / "index.html").as_uri()).get_by_text("python -m http.server").wait_for()


def test_reading_the_lessons_on_a_phone(visit, site):
    from knn_scratch.classroom.lessons import read_lessons

    lessons = read_lessons()
    page = visit(site + "#lessons", size=(360, 740))
    assert page.locator(".lessons a").all_inner_texts() == [lesson.title for lesson in lessons]
    page.locator(".lessons a").first.click()
    for lesson in lessons:
        page.wait_for_url(f"**/{lesson.name}.html")
        code = [source for kind, source in lesson.cells() if kind == "code"]
        assert [text.strip() for text in page.locator("pre.code").all_text_contents()] == code
        assert not re.search(r"\\[a-z]{3,}", "".join(page.locator("p, math").all_text_contents()))
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        if lesson is not lessons[-1]:
            page.locator("p:has-text('Next:') a").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this lesson").click()
    assert Path(download.value.path()).read_text("utf-8") == lessons[-1].notebook()


def test_lessons_that_were_run_show_outputs_and_link_to_their_scenes(visit, site, tmp_path):
    cells = [
        "print('<b>', 6 * 7)",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
        "from knn_scratch import playground\nplayground.play('rings', k=11)",
    ]
    (tmp_path / "own.md").write_text("".join(f"```python\n{cell}\n```\n\n" for cell in cells))
    options = [
        "--lessons",
        tmp_path,
        "--run-lessons",
        "--images",
        "100",
        "--pyodide",
        site + "pyodide",
    ]
    with browsing.running("-m", "knn_scratch", "site", tmp_path / "site", *options) as process:
        assert process.wait() == 0
    with browsing.web_host(tmp_path / "site") as address:
        page = visit(address + "lessons/own.html")
        assert page.locator("samp").all_inner_texts() == ["<b> 42\n"]
        assert page.locator("article img").evaluate("image => image.naturalWidth") > 100
        link = page.get_by_role("link", name="Open the playground").get_attribute("href")
    assert link == "../index.html" + link_to(samples.make("rings").changed(k=11).as_json())


def test_the_front_end_passes_its_linter(tmp_path):
    # A copy, because Biome passes over whatever lies in a virtual environment's folder.
    shutil.copytree(WEB, tmp_path / "web", ignore=shutil.ignore_patterns("*.html", "*.svg"))
    shutil.copy(Path(__file__).with_name("biome.json"), tmp_path)
    biome = shutil.which("biome", path=browsing.web_tools() / ".bin")
    subprocess.run([biome, "ci", "--error-on-warnings", "web"], cwd=tmp_path, check=True)

"""`knn study` and what it writes."""

import html
import json
import re
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from knn_scratch import crosscheck, datasets, report
from knn_scratch.cli import main
from knn_scratch.datasets import Dataset
from knn_scratch.errors import InputError
from knn_scratch.study import plan, runner

MARKUP = ["<script>document.title='ran'</script>", r"$\bad{$ & <b>", "猫" + "_long" * 30]


@pytest.fixture(autouse=True)
def only_the_reference(monkeypatch):
    """Keep R and the like, which may or may not be installed, out of these tests."""
    use = partial(crosscheck.compare, implementations=["reference"])
    monkeypatch.setattr(crosscheck, "compare", use)


def noisy(name="noisy", classes="abc", image_shape=None):
    random = np.random.default_rng(0)
    codes = random.integers(3, size=160)
    data = random.normal(size=(160, 12)) + codes[:, None] / 2
    labels = np.array(list(classes))[codes]
    return Dataset(name, data[:100], labels[:100], data[100:], labels[100:], image_shape)


def prose(results):
    text = re.sub(r"(?s)<style>.*</style>|<[^>]*>", "", report.page(results, {}))
    return " ".join(html.unescape(text).split())


def knn_study(*arguments):
    return CliRunner().invoke(main, ["study", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def table(tmp_path):
    rows = [f"{n % 7},{n * n % 11},{'ab'[n % 7 > 2]}" for n in range(40)]
    (tmp_path / "table.csv").write_text("\n".join(["x,y,label", *rows]))
    return tmp_path / "table.csv"


def test_a_table_is_studied_without_overwriting_anything(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study").mkdir()
    (tmp_path / "study/mine.txt").touch()
    refused = knn_study(table, "--out", "study")
    assert (refused.exit_code, "Finding neighbors" in refused.stderr) == (2, False)
    done = knn_study(table)
    assert (done.exit_code, "Finding neighbors" in done.stderr) == (0, True)
    assert "study-2" in done.stdout
    results = json.loads((tmp_path / "study-2/results.json").read_text("utf-8"))
    assert (results["format_version"], results["ladder"]) == (2, [])
    page = (tmp_path / "study-2/report.html").read_text("utf-8")
    assert page.count("data:image/png") == len(list(tmp_path.glob("study-2/figures/*.png"))) > 3
    assert "image" not in prose(results)


@pytest.mark.parametrize("options", [["--quick", "--full"], ["--train-rows=0"], ["--train-rows=5"]])
def test_bad_options_leave_nothing_behind(table, tmp_path, options):
    assert knn_study(table, "--out", tmp_path / "out", *options).exit_code == 2
    assert list(tmp_path.iterdir()) == [table]


def test_a_disagreement_is_reported_and_fails_the_command(table, tmp_path, monkeypatch):
    liar = crosscheck.from_knn(lambda data, labels, x, n: (labels[0], list(range(n))))
    monkeypatch.setattr(crosscheck, "compare", partial(crosscheck.compare, implementations=[liar]))
    monkeypatch.setattr(report.figures, "as_png", lambda *_: {})
    assert knn_study(table, "--out", tmp_path / "out").exit_code == 1
    assert "another implementation disagrees" in (tmp_path / "out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("fixed", "broken", "p", "finding"),
    [(9, 0, 0.004, "better"), (0, 9, 0.004, "worse"), (5, 4, 1, "not clearly better or worse")],
)
def test_the_findings_follow_the_numbers(fixed, broken, p, finding):
    results, _ = runner.run(noisy())
    results["weighting"]["distance"] |= {"fixed": fixed, "broken": broken, "p": p}
    results["weighting"]["distance"] |= {"before": 20, "after": 20 - fixed + broken}
    assert f"by 1 / distance is {finding} than" in prose(results)


@pytest.mark.parametrize(("power_misfit", "denied"), [(1.1, True), (9, False)])
def test_exponential_growth_is_denied_only_if_the_fit_says_so(power_misfit, denied):
    results, _ = runner.run(noisy())
    assert "too small to tell" in prose(results)
    fit = {"rows": [25, 100], "costs": [1, 4], "exponent": 1.0, "exponential_misfit": 3}
    fit["power_misfit"] = power_misfit
    results["training_size"]["growth"] = {"textbook_seconds": fit, "textbook_bytes": fit}
    assert ("Neither is exponential" in prose(results)) == denied


ROWS, HALVES = np.arange(16.0)[:, None], np.arange(16) // 8
MEASURED = np.random.default_rng(0).normal(size=(16, 3))


@pytest.mark.parametrize(
    ("arrays", "finding"),
    [
        ((ROWS, HALVES, ROWS[:1] - 1, HALVES[:1]), "every test row gets the right label"),
        ((MEASURED, HALVES, MEASURED, HALVES), "says nothing about new rows"),
        ((ROWS > 7, HALVES, ROWS > 7, HALVES), "some are equal by chance"),
        ((ROWS * 0, HALVES, ROWS * 0, HALVES), "conflicting labels in 1."),
        ((ROWS, HALVES, ROWS + 0.5, HALVES + 2), "16 test rows whose label never occurs"),
        ((ROWS, np.arange(16), ROWS + 0.1, np.arange(16)), "16 classes of 1 row."),
        ((ROWS[4:12] > 7, HALVES[4:12] > 0, ROWS > 7, HALVES > 0), "8 training rows"),
    ],
)
def test_degenerate_data(arrays, finding):
    results, _ = runner.run(Dataset("odd", *arrays))
    assert finding in prose(json.loads(json.dumps(results, allow_nan=False)))


@pytest.mark.parametrize(
    ("arrays", "finding"),
    [
        ((ROWS, ROWS[:, 0], ROWS[:1] + 99, ROWS[:1, 0] + 99), "outside that range for 1 test row"),
        ((ROWS, HALVES, ROWS[:3] - 1, HALVES[:3]), "(RMSE) of 0 "),
        ((ROWS * 0, ROWS[:, 0], ROWS * 0, ROWS[:, 0]), "the same answer does at least as well"),
    ],
)
def test_degenerate_regressions(arrays, finding):
    results, _ = runner.run(Dataset("odd", *arrays, regression=True))
    assert finding in prose(json.loads(json.dumps(results, allow_nan=False)))


def test_a_regression_is_studied(tmp_path):
    rows = [f"{n},{n * n % 11},{'uv'[n % 2]},{3 * n + n % 5}" for n in range(0, 300, 3)]
    (tmp_path / "t.csv").write_text("\n".join(["size,<i>noise,kind,<b>price", *rows]))
    options = [str(tmp_path / "t.csv"), "--label", "<b>price", "--regression", "--keep", "size"]
    done = knn_study(*options, "--out", tmp_path / "out")
    assert (done.exit_code, "R squared 0.9" in done.stdout) == (0, True)
    drawn = {path.stem for path in tmp_path.glob("out/figures/*")}
    assert {"rmse-by-k", "predicted", "residuals", "scaling", "features"} <= drawn
    text = prose(json.loads((tmp_path / "out/results.json").read_text("utf-8")))
    assert "rely most on size" in text
    assert not re.search("accuracy|vote|label", text)
    assert not re.search("<(b|i)>", (tmp_path / "out/report.html").read_text("utf-8"))


def test_results_of_format_1_still_render(tmp_path):
    stored = Path(__file__).with_name("results_format_1.json")  # as release 0.1.0 wrote it
    results = json.loads(stored.read_text("utf-8"))
    assert results["format_version"] == 1
    report.write(results, datasets.load(stored.with_suffix(".csv")), tmp_path)
    drawn = {path.stem for path in tmp_path.glob("figures/*")}
    assert drawn == {"accuracy-by-k", "accuracy-by-size", "weights", "radius", "confusion"}
    assert "50% of the test rows get the right label" in prose(results)
    assert "leave-one-out validation" in prose(results)
    with pytest.raises(InputError, match="Upgrade knn-scratch"):
        report.page(results | {"format_version": 99}, {})


def test_labels_and_names_are_escaped():
    dataset = replace(noisy("<i>name", MARKUP), notes=("<u>note",))
    page = report.page(runner.run(dataset)[0], {})
    assert not re.search("<(script|b|i|u)>", page)
    assert all(text in html.unescape(page) for text in [*MARKUP, "<i>name", "<u>note"])


@pytest.mark.slow
def test_the_quick_study_of_mnist(tmp_path):
    assert knn_study("--quick", "--out", tmp_path).exit_code == 0
    results = json.loads((tmp_path / "results.json").read_text("utf-8"))
    assert "uses a sample: 4,000 of 60,000" in prose(results)
    memory = results["training_size"]["growth"]["textbook_bytes"]
    assert memory["exponent"] == pytest.approx(1, abs=0.1)
    assert results["ladder"][-1]["errors"] < results["headline"]["errors"] < 120
    assert {"ladder", "unanimously-wrong"} <= {path.stem for path in tmp_path.glob("figures/*")}


@pytest.mark.browser
@pytest.mark.parametrize("name", ["mnist", "markup"])
def test_the_report_in_a_browser(load, tmp_path, name):
    from playwright.sync_api import sync_playwright

    dataset = load(name) if name == "mnist" else noisy("<b>&amp;name", MARKUP, (2, 2, 3))
    results, used = runner.run(dataset, plan.QUICK)
    report.write(results, used, tmp_path / "study")
    alone = (tmp_path / "study/report.html").rename(tmp_path / "alone.html").as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests, complaints = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(alone)
        assert (requests, complaints) == ([alone], [])
        assert page.title() == page.inner_text("h1") == f"k-nearest neighbors on {dataset.name}"
        assert page.locator("script, b").count() == 0
        assert set(page.locator("bdi").all_inner_texts()) <= set(map(str, dataset.train_labels))
        drawn = page.evaluate("[...document.images].filter(i => i.naturalWidth && i.alt).length")
        assert drawn == len(list(tmp_path.glob("study/figures/*.png"))) > 5
        assert page.evaluate("[...document.links].every(a => document.querySelector(a.hash))")
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width

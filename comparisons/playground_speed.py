"""Time the playground in Chromium, from a user's action until the answer is drawn.

    python tests/playground/prepare_web_tools.py FOLDER
    KNN_WEB_TOOLS=FOLDER python comparisons/playground_speed.py [served] [widget] [site]

The exit status is 1 if a median misses its target.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from knn_scratch.playground import samples
from knn_scratch.playground.lesson_pages import link_to
from knn_scratch.playground.static_site import write_site

sys.path.append(str(Path(__file__).parents[1] / "tests" / "playground"))
import browsing  # the tests' own tools for starting and working the playground

Row = tuple[str, list[float], int | None]  # what was timed, milliseconds, and the target

DRAG_TARGET, DIGIT_TARGET = 50, 100
SITE_START_TARGET, SITE_DIGIT_TARGET = 5000, 500
SCENES = {
    "60 points, k = 3": samples.make("blobs"),
    "200 points, k = 25": samples.make("noisy", 200).changed(k=25, metric="manhattan"),
    "200 points, radius 15": samples.make("rings", 200).changed(radius=15),
    "1,000 points, k = 15": samples.make("moons", 1000).changed(k=15),
}

# Record the time from the latest pointer event until the frame with its answer has been drawn.
STOPWATCH = """(view) => {
    window.times = [];
    if (view.isTimed) return;
    view.isTimed = true;
    let start;
    for (const name of ["pointermove", "pointerup"]) {
        view.addEventListener(name, (event) => { start = event.timeStamp; });
    }
    new MutationObserver(() => {
        if (view.dataset.state === "waiting" || !start) return;
        const from = start;
        start = null;
        setTimeout(() => times.push(performance.now() - from));
    }).observe(view, { attributeFilter: ["data-state"] });
}"""
FIRST_ANSWER = """() => document.querySelector(
    "[data-state=draft], [data-state=done]") && performance.now()"""


def drag_times(view: Any, point: np.ndarray) -> list[float]:
    """Drag `point` around a circle, one answered step at a time."""
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    steps = view.on_screen(50 + 30 * np.column_stack([np.cos(angles), np.sin(angles)]))
    view.page.mouse.move(*view.on_screen(point))
    view.page.mouse.down()
    view.settle(["done"])
    view.root.evaluate(STOPWATCH)
    for number, step in enumerate(steps, 1):
        view.page.mouse.move(*step)
        view.page.wait_for_function("count => times.length >= count", arg=number, polling=10)
    times = view.page.evaluate("times")
    view.page.mouse.up()
    return times


def digit_times(view: Any) -> list[float]:
    """Draw random zigzags, and time the answers, the first included."""
    view.root.evaluate(STOPWATCH)
    for stroke in np.random.default_rng(0).uniform(0.1, 0.9, (12, 4, 2)):
        view.draw([stroke])
        if "?" in view.part("prediction").all_inner_texts():
            sys.exit("A drawing got no answer, so its time would mean nothing.")
        view.part("clear").dispatch_event("click")
    return view.page.evaluate("times")


def whole_page(page: Any, drag_target: int | None, digit_target: int) -> Iterator[Row]:
    """Time the drags and the digits of a page that is open."""
    view = browsing.PointsView(page.locator("body"))
    for name, scene in SCENES.items():
        page.evaluate("hash => { location.hash = hash; }", link_to(scene.as_json()))
        page.wait_for_timeout(300)  # Python first checks the link
        yield f"drag, {name}", drag_times(view, scene.points[0]), drag_target
    page.get_by_role("link", name="Digits").click()
    yield "digit", digit_times(browsing.DigitsView(page.locator("body"))), digit_target


def served(browser: Any, _folder: Path) -> Iterator[Row]:
    """Time `knn play`."""
    with browsing.command("play") as (_, address):
        yield from whole_page(browsing.open_page(browser, address), DRAG_TARGET, DIGIT_TARGET)


def widget(browser: Any, folder: Path) -> Iterator[Row]:
    """Time the widgets in JupyterLab."""
    with browsing.jupyter_lab(folder) as address:
        notebook = browsing.Notebook(browsing.open_page(browser, address, (1300, 1000)))
        shown = notebook.show("from knn_scratch import playground\nplayground.play()")
        times = drag_times(browsing.PointsView(shown), samples.make("blobs").points[0])
        yield "drag, 60 points, k = 3", times, DRAG_TARGET
        shown = notebook.show("playground.draw()")
        yield "digit", digit_times(browsing.DigitsView(shown)), DIGIT_TARGET


def site(browser: Any, folder: Path) -> Iterator[Row]:
    """Time a static site, from the second visit on."""
    write_site(folder, [], browsing.web_tools() / "pyodide")
    with browsing.web_host(folder) as address:
        page = browsing.open_page(browser, address)
        page.wait_for_function(FIRST_ANSWER)
        for tab in ("digits", "points"):
            times = []
            for _ in range(3):
                page.goto("about:blank")
                page.goto(f"{address}#{tab}")
                times.append(page.wait_for_function(FIRST_ANSWER, polling=50).json_value())
            yield f"start, on the {tab}", times, SITE_START_TARGET
        yield from whole_page(page, None, SITE_DIGIT_TARGET)


def main(names: list[str]) -> int:
    """Print the times of the places with these `names`, and return the exit status."""
    table = []
    for place in (served, widget, site):
        if names and place.__name__ not in names:
            continue
        with browsing.chromium() as browser, tempfile.TemporaryDirectory() as folder:
            for action, times, target in place(browser, Path(folder)):
                table.append([place.__name__, action, np.median(times), max(times), target])
    print(tabulate(table, ["place", "action", "median ms", "slowest", "target"], floatfmt=".0f"))
    return int(any(target and median > target for _, _, median, _, target in table))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

"""Start the playground's three places on 127.0.0.1, and work them in Chromium as a user does."""

import base64
import io
import json
import os
import secrets
import shutil
import subprocess
import sys
import threading
import time
import zlib
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 120  # seconds

# JupyterLab would otherwise ask the internet for news, updates and extensions.
JUPYTER_OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    "--ServerApp.jpserver_extensions=jupyter_lsp=False",
]
JUPYTER_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def web_tools():
    """Return the node_modules folder that prepare_web_tools.py filled."""
    assert "KNN_WEB_TOOLS" in os.environ, "see tests/playground/prepare_web_tools.py"
    return Path(os.environ["KNN_WEB_TOOLS"]) / "node_modules"


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "the browser tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@contextmanager
def running(*arguments, **options):
    """Run Python with `arguments`. Afterward, end it and the processes that it started."""
    with subprocess.Popen([sys.executable, *arguments], text=True, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                children = psutil.Process(process.pid).children(recursive=True)
                process.kill()
                for child in children:
                    if child.is_running():
                        child.kill()


@contextmanager
def command(*arguments):
    """Run `knn play` or `knn draw`, and yield the process and the address that it prints."""
    with running(
        "-m", "knn_scratch", *arguments, "--no-browser", stdout=subprocess.PIPE
    ) as process:
        yield process, process.stdout.readline().strip()


@contextmanager
def web_host(folder, missing=None, wasm_type="application/wasm"):
    """Serve `folder` as a plain web host would, except for the file called `missing`."""

    class Handler(SimpleHTTPRequestHandler):
        def guess_type(self, path):
            return wasm_type if path.endswith(".wasm") else super().guess_type(path)

        def do_GET(self):
            if missing and self.path.endswith(missing):
                self.send_error(404)
            else:
                super().do_GET()

        def end_headers(self):
            self.send_header("Access-Control-Allow-Origin", "*")  # as Pyodide's own host does
            super().end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def jupyter_lab(folder):
    """Run JupyterLab with all its files in `folder`, and yield the address of an empty notebook."""
    import nbformat

    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "play.ipynb")
    for name, values in JUPYTER_SETTINGS.items():
        path = folder / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    token = secrets.token_hex()
    private = {f"JUPYTER_{part.upper()}_DIR": str(folder / part) for part in ("config", "data")}
    environment = os.environ | private | {"JUPYTER_TOKEN": token, "IPYTHONDIR": str(folder)}
    environment["JUPYTER_RUNTIME_DIR"] = str(folder / "runtime")
    with running("-m", "jupyterlab", *JUPYTER_OPTIONS, cwd=folder, env=environment) as process:
        deadline = time.monotonic() + PATIENCE
        while not list(folder.glob("runtime/jpserver-*.html")):  # written after the .json
            assert process.poll() is None, "JupyterLab did not start"
            assert time.monotonic() < deadline, "JupyterLab did not start in time"
            time.sleep(0.1)
        (record,) = folder.glob("runtime/jpserver-*.json")
        port = json.loads(record.read_text())["port"]
        yield f"http://127.0.0.1:{port}/doc/tree/play.ipynb?token={token}"


def open_page(browser, address, size=(1280, 720), **options):
    """Open a page in a profile of its own. Its `faults` are script errors and outside requests."""
    context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
    context.set_default_timeout(1000 * PATIENCE)
    page = context.new_page()
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(error.stack))
    local = ("http://127.0.0.1:", "blob:", "data:", "file:")
    context.on("request", lambda sent: sent.url.startswith(local) or page.faults.append(sent.url))
    page.goto(address)
    return page


class Notebook:
    """The notebook that is open in `page`."""

    def __init__(self, page):
        self.page = page
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )

    def show(self, code):
        """Run `code` as the notebook's cell, and return the widget that it displays."""
        self.page.evaluate(
            """async (code) => {
                jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(code);
                await jupyterapp.commands.execute("notebook:run-cell");
            }""",
            code,
        )
        return self.page.locator(".jp-OutputArea .knn")

    def value_of(self, expression):
        """Return the value that a Python `expression` has in the notebook, by way of JSON."""
        code = f"import json; print(json.dumps({expression}, default=lambda array: array.tolist()))"
        printed = self.page.evaluate(
            """async (code) => {
                const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
                const future = kernel.requestExecute({ code });
                let printed = "";
                future.onIOPub = ({ content }) => {
                    printed += content.text ?? content.evalue ?? "";
                };
                await future.done;
                return printed;
            }""",
            code,
        )
        return json.loads(printed)


class View:
    """The part of a page inside `root` that shows points or digits."""

    def __init__(self, root, kind):
        self.page = root.page
        self.root = root.locator(f"[data-state]:has(> .{kind})")
        self.settle()

    def settle(self, states=("draft", "done")):
        """Wait until every change is answered and drawn, if only as a draft."""
        self.page.wait_for_function(
            "([root, states]) => states.includes(root.dataset.state)",
            arg=[self.root.element_handle(), list(states)],
        )

    def part(self, name):
        return self.root.locator(f"[data-part={name}]")

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()
        self.settle()


class PointsView(View):
    """In a notebook, the widget must be called `widget`."""

    def __init__(self, root, notebook=None):
        super().__init__(root, "points")
        self.notebook, self.canvas = notebook, self.part("plane")
        self.corners = np.array([[0, 0], [100, 100]])

    def scene(self):
        """Return the scene as the widget holds it, or as "Copy link" writes it."""
        self.settle(["done"])
        if self.notebook:
            return self.notebook.value_of("widget._scene")
        self.page.evaluate("history.replaceState(null, '', '#points')")
        self.page.evaluate("document.getElementById('copy').click()")
        link = self.page.wait_for_function("() => location.hash.split('#scene=')[1]").json_value()
        return json.loads(zlib.decompress(base64.urlsafe_b64decode(link + "==")))

    def pixels_of(self, places):
        """Return where `places` (..., 2) are in the canvas."""
        width, em = self.canvas.evaluate(
            "canvas => [canvas.clientWidth, parseFloat(getComputedStyle(canvas).fontSize)]"
        )
        left = int(2.7 * em + 0.5)
        shares = (np.array(places) - self.corners[0]) / np.ptp(self.corners, axis=0)
        return [left, 0] + abs([0, 1] - shares) * (width - left - 1)

    def on_screen(self, place):
        self.canvas.scroll_into_view_if_needed()
        box = self.canvas.bounding_box()
        return (self.pixels_of(place) + np.array([box["x"], box["y"]])).tolist()

    def colors_at(self, places):
        """Return the color (places, 3) of the canvas, as seen on white."""
        image = _pixels(self.canvas.evaluate("canvas => canvas.toDataURL()"))
        scale = self.page.evaluate("devicePixelRatio")
        x, y = (self.pixels_of(places) * scale).astype(int).T
        rgba = image[y, x]
        return 255 - (255 - rgba[:, :3]) * rgba[:, 3:] / 255

    def click(self, place, button="left"):
        self.page.mouse.click(*self.on_screen(place), button=button)
        self.leave()

    def drag(self, start, end):
        self.page.mouse.move(*self.on_screen(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(end), steps=5)
        self.page.mouse.up()
        self.leave()

    def leave(self):
        self.page.mouse.move(0, 0)
        self.settle()

    def choose(self, *names):
        for name in names:
            self.root.get_by_role("radio", name=name, exact=True).check()
        self.settle()

    def slide(self, name, value):
        self.root.locator(f"input[name={name}]").fill(str(value))
        self.settle()

    def select(self, name):
        self.root.get_by_label("Set of points").select_option(name)
        self.settle()

    def table(self, name):
        """Return the text in the rows of a table that are not blank."""
        rows = self.part(name).evaluate(
            "body => [...body.rows].map((row) => [...row.cells].map((c) => c.textContent.trim()))"
        )
        return [row for row in rows if any(row)]


class DigitsView(View):
    def __init__(self, root):
        super().__init__(root, "digits")

    def on_screen(self, stroke):
        self.part("pad").scroll_into_view_if_needed()
        box = self.part("pad").bounding_box()
        return (np.array(stroke) * box["width"] + [box["x"], box["y"]]).tolist()

    def draw(self, strokes):
        """Draw with the mouse. Places are shares of the pad's side."""
        for stroke in strokes:
            first, *rest = self.on_screen(stroke)
            self.page.mouse.move(*first)
            self.page.mouse.down()
            for place in rest:
                self.page.mouse.move(*place)
            self.page.mouse.up()
        self.settle()

    def pictures(self, part):
        """Return the ink (pictures, pixels) of the canvases in a part."""
        canvases = self.part(part).locator("canvas")
        addresses = canvases.evaluate_all("all => all.map((canvas) => canvas.toDataURL())")
        return np.array([255 - _pixels(address)[..., 0].ravel() for address in addresses])


def _pixels(address):
    """Return the picture (height, width, RGBA) in a data address."""
    png = base64.b64decode(address.partition(",")[2])
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"), int)


def swipe(page, pixels):
    """Put a finger down on the first of `pixels`, move it through the others, and lift it."""
    session = page.context.new_cdp_session(page)
    for step, (x, y) in enumerate(pixels):
        kind = "touchMove" if step else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        page.evaluate("new Promise(requestAnimationFrame)")
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

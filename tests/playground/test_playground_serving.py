"""The server of `knn play`, and the files of `knn site`, without a browser."""

import json
import re
import shutil
import socket
import subprocess
import sys
import threading
import webbrowser
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import browsing
import numpy as np
import pytest
from click.testing import CliRunner

from knn_scratch.classroom.lessons import Lesson, read_lessons
from knn_scratch.cli import main
from knn_scratch.playground import lesson_pages, protocol, samples, static_site
from knn_scratch.playground.server import Server

PING = b'{"ask": "ping"}'

# Answer requests as `web/worker.js` does, where nothing but numpy is installed.
AS_IN_PYODIDE = """
import sys
sys.path[:0] = ["."]
sys.path += [{numpy_folder!r}]

class OnlyNumpy:
    def find_spec(name, path=None, target=None):
        allowed = {{*sys.stdlib_module_names, "numpy", "threadpoolctl", "knn_scratch"}}
        if name.partition(".")[0] not in allowed and not name.startswith("_sysconfig"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, OnlyNumpy)
from knn_scratch.playground.digits import DigitReader, unpack
from knn_scratch.playground.protocol import answer
for request in sys.stdin:
    print(answer(request, lambda: DigitReader(unpack("digits.npz"))))
"""


@pytest.fixture(scope="module")
def server():
    with Server({}, reader=None) as started:
        threading.Thread(target=started.serve_forever, args=[0.02]).start()
        yield started
        started.shutdown()


def send(address, name="", body=None, **headers):
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc, timeout=30)) as connection:
        connection.request("GET" if body is None else "POST", parts.path + name, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def knn(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_page_and_its_requests_are_served(server):
    assert server.server_address[0] == "127.0.0.1"
    assert "page.js" in send(server.address)[1]
    origin = server.address.removesuffix(f"/{server.key}/")
    assert send(server.address, "answer", PING, Origin=origin) == (200, "{}")


@pytest.mark.parametrize(("name", "body"), [("", None), ("answer", PING)])
def test_only_the_opened_page_may_use_the_server(server, name, body):
    refused = [
        send(server.address.replace(f"{server.key}/", ""), name, body),
        send(server.address.replace(server.key, server.key[::-1]), name, body),
        send(server.address, name, body, Origin="http://127.0.0.1:1"),
        send(server.address, name, body, Host="elsewhere.invalid"),
    ]
    for status, text in refused:
        assert status == 403
        assert "Only the page that the command opened" in text
        assert server.key not in text


@pytest.mark.parametrize(
    ("name", "body", "headers", "status", "message"),
    [
        ("../server.py", None, {}, 404, "no such file"),
        ("question", PING, {}, 404, "answer"),
        ("answer", b"{", {}, 400, "not valid JSON"),
        ("answer", b"", {"Content-Length": "-1"}, 411, "Content-Length"),
        ("answer", b" " * 3_000_000, {}, 413, "at most 1,048,576 bytes"),
        ("answer", b"", {"Content-Length": str(10**7)}, 413, "at most 1,048,576 bytes"),
    ],
    ids=["outside", "path", "json", "length", "large", "announced"],
)
def test_a_wrong_request_gets_a_clear_refusal(server, name, body, headers, status, message):
    found, text = send(server.address, name, body, **headers)
    assert found == status
    assert message in json.loads(text)["error"]
    assert send(server.address, "answer", PING)[0] == 200


def test_the_command_prints_its_address_first():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        result = knn("play", "--port", port, "--no-browser")
        assert result.exit_code == 2
        assert f"Cannot listen on port {port}" in result.output
    with browsing.command("play", "--port", str(port)) as (_, address):
        assert re.fullmatch(rf"http://127\.0\.0\.1:{port}/[\w-]{{22}}/", address)
        assert send(address)[0] == 200


def test_the_command_opens_the_browser_and_ends_quietly(monkeypatch):
    opened, has_opened = [], threading.Event()

    def press_control_c(_server):
        assert has_opened.wait(30)
        raise KeyboardInterrupt

    monkeypatch.setattr(webbrowser, "open", lambda to: (opened.append(to), has_opened.set()))
    monkeypatch.setattr(Server, "serve_forever", press_control_c)
    result = knn("play")
    assert (result.exit_code, result.stdout.splitlines()) == (0, opened)


def test_commands_refuse_what_they_cannot_use(tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("a,b,kind\n" + "".join(f"{n % 7},{n % 5},{'xy'[n % 2]}\n" for n in range(30)))
    for arguments, message in [
        (["draw", table, "--label", "kind"], "only with handwriting"),
        (["play", "--scene", "moons"], "holds no scene"),
        (["site", tmp_path], "already exists"),
        (["site", tmp_path / "site", "--pyodide", tmp_path], "has no pyodide.mjs"),
        (["site", tmp_path / "site", "--lessons", tmp_path], "holds no .md files"),
    ]:
        result = knn(*arguments)
        assert result.exit_code == 2
        assert message in result.output
    assert list(tmp_path.iterdir()) == [table]


def test_a_pyodide_folder_without_numpy_names_the_command_that_fetches_it(tmp_path):
    for name in static_site.PYODIDE_FILES:
        (tmp_path / name).touch()
    lock = {"info": {"abi_version": "2026_0", "python": "3.14.2"}, "packages": {"numpy": {}}}
    (tmp_path / "pyodide-lock.json").write_text(json.dumps(lock))
    result = knn("site", tmp_path / "site", "--pyodide", tmp_path)
    assert "--platform pyemscripten_2026_0_wasm32 --python-version 3.14" in result.output


@pytest.mark.slow
def test_a_site_is_written_offline_and_its_kit_runs_on_numpy_alone(tmp_path, monkeypatch):

    with monkeypatch.context() as patched:
        patched.setattr(socket.socket, "connect", lambda *_: pytest.fail("it used the network"))
        assert knn("site", tmp_path / "site", "--images", 100).exit_code == 0
    index = (tmp_path / "site/index.html").read_text("utf-8")
    assert f'"pyodide": "{static_site.PYODIDE_ADDRESS}"' in index
    for lesson in read_lessons():
        assert f"lessons/{lesson.name}.html" in index
        assert (tmp_path / f"site/lessons/{lesson.name}.html").is_file()

    shutil.unpack_archive(tmp_path / "site/kit.zip", tmp_path / "kit")
    about_points = json.dumps({"ask": "scene", "scene": samples.make("rings", 250).as_json()})
    about_digits = json.dumps({"ask": "drawing", "strokes": [[(0, 0), (0, 9)]]})
    script = AS_IN_PYODIDE.format(numpy_folder=np.__path__[0].removesuffix("numpy"))
    replies = subprocess.run(
        [sys.executable, "-S", "-c", script],
        input=f"{about_points}\n{about_digits}\n",
        cwd=tmp_path / "kit",
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.splitlines()
    assert replies[0] == protocol.answer(about_points)
    assert [vote["prediction"] for vote in json.loads(replies[1])["votes"]] == ["1", "1"]


def test_a_lessons_text_stays_text_and_its_formulas_become_mathml(tmp_path):
    text = (
        "# A <script> title\n\nIt costs $5 or $6, and $\\sqrt{x} < y$ or $\\text{<script>}$.\n\n"
        "| a | b |\n| --- | --- |\n| 1 | 2 |\n\n```python\nprint('<script>')\n```\n"
    )
    lesson_pages.write(tmp_path / "lessons", [Lesson("one", text)], kit=None, run=False)
    html = (tmp_path / "lessons/one.html").read_text("utf-8")
    assert "<script" not in html
    for expected in ("costs $5 or $6", "<msqrt>", "<td>2</td>", "A &lt;script&gt; title"):
        assert expected in html

"""Fetch what the browser tests need into a folder: Pyodide, numpy for it, and the Biome linter.

    python tests/playground/prepare_web_tools.py FOLDER
    KNN_WEB_TOOLS=FOLDER pytest tests/playground -m browser

They come from npm and PyPI. The tests themselves reach nothing but 127.0.0.1.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from knn_scratch.playground.static_site import PYODIDE_VERSION

BIOME = "@biomejs/biome@2.6.12"
NUMPY = "numpy==2.6.0"
PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]


def main(folder):
    npm = shutil.which("npm") or sys.exit("The browser tests need npm, which comes with Node.js.")
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
    packages = [f"pyodide@{PYODIDE_VERSION}", BIOME]
    subprocess.run([npm, "install", "--prefix", folder, *quiet, *packages], check=True)
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    pyodide = folder / "node_modules" / "pyodide"
    subprocess.run([*download, *PLATFORM, "--dest", pyodide, NUMPY], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())

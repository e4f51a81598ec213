#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"

apt-get update
DEBIAN_FRONTEND=noninteractive xargs apt-get install -y --no-install-recommends < packages.txt

# uv fetches the Python that the instructor used, if the image lacks it.
python3 -m venv installer
installer/bin/pip install uv
installer/bin/uv venv --python "$(cat python.txt)" venv
installer/bin/uv pip install --python venv/bin/python --compile-bytecode -r requirements.txt
venv/bin/python -m compileall -q knn_scratch

# If the kit does not start, fail now and not when a student hands in.
venv/bin/python -m knn_scratch grade --help > /dev/null

"""`python -m knn_scratch` is the `knn` command, for when pip's scripts are not on the PATH."""

from knn_scratch.cli import main

main(prog_name="python -m knn_scratch")

"""Set up a tox environment for R: install a private R if asked, then the rpy2 that fits."""

import subprocess
import sys
from pathlib import Path

import click
import conda_forge

from knn_scratch.crosscheck import UnavailableError
from knn_scratch.crosscheck.adapters import r_session

PACKAGES = ["r-base>=4.5", "r-fnn", "r-rmarkdown", "r-testthat"]


@click.command()
@click.option("--private", type=Path, help="Install R in this folder first.")
def main(private):
    if private:
        conda_forge.install(PACKAGES, private)
    try:
        requirement = r_session.fitting_rpy2(r_session.r_version())
    except UnavailableError as error:
        raise click.ClickException(str(error)) from error
    subprocess.run([sys.executable, "-m", "uv", "pip", "install", requirement], check=True)


if __name__ == "__main__":
    main()

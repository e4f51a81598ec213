"""Set up a tox environment for R: install a private R if asked, then the rpy2 that fits."""

import asyncio
import subprocess
import sys
from pathlib import Path

import click

from knn_scratch.crosscheck import UnavailableError
from knn_scratch.crosscheck.adapters import r_session

PACKAGES = ["r-base>=4.5", "r-fnn", "r-testthat"]


def install_r(folder):
    import rattler

    finished = folder / "finished.txt"
    if finished.exists() and finished.read_text() == str(PACKAGES):
        return
    machine = rattler.VirtualPackage.detect()
    records = asyncio.run(rattler.solve(["conda-forge"], PACKAGES, virtual_packages=machine))
    megabytes = sum(record.size or 0 for record in records) / 1e6
    click.echo(
        f"Installing a private R from conda-forge in {folder}: a {megabytes:.0f} MB download, "
        "about 1.5 GB on disk. Delete .tox to remove it."
    )
    cache = folder.with_name(f"{folder.name}-downloads")
    asyncio.run(rattler.install(records, folder, cache_dir=cache, show_progress=False))
    finished.write_text(str(PACKAGES))


@click.command()
@click.option("--private", type=Path, help="Install R in this folder first.")
def main(private):
    if private:
        install_r(private)
    try:
        requirement = r_session.fitting_rpy2(r_session.r_version())
    except UnavailableError as error:
        raise click.ClickException(str(error)) from error
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", requirement], check=True)


if __name__ == "__main__":
    main()

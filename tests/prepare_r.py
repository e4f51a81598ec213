"""Set up R for a tox environment: `private FOLDER` installs an R, `system` a fitting rpy2."""

import asyncio
import subprocess
import sys
from pathlib import Path

import click

from knn_scratch.crosscheck import UnavailableError
from knn_scratch.crosscheck.adapters import r_session

PACKAGES = ["r-base>=4.5", "r-fnn", "r-testthat"]


@click.group()
def main():
    pass


@main.command()
@click.argument("folder", type=Path)
def private(folder):
    import rattler

    finished = folder / "finished.txt"
    if finished.exists() and finished.read_text() == str(PACKAGES):
        return
    machine = rattler.VirtualPackage.detect()
    records = asyncio.run(rattler.solve(["conda-forge"], PACKAGES, virtual_packages=machine))
    megabytes = sum(record.size or 0 for record in records) / 1e6
    click.echo(
        f"Installing a private R from conda-forge in {folder}: a {megabytes:.0f} MB download, "
        "about 2 GB on disk. Delete .tox to remove it."
    )
    cache = folder.with_name(f"{folder.name}-downloads")
    asyncio.run(rattler.install(records, folder, cache_dir=cache, show_progress=False))
    finished.write_text(str(PACKAGES))


@main.command()
def system():
    try:
        requirement = r_session.fitting_rpy2(r_session.r_version())
    except UnavailableError as error:
        raise click.ClickException(str(error)) from error
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", requirement], check=True)


if __name__ == "__main__":
    main()

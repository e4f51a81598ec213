"""Install a wheel in a venv of Python for Windows, and run that Python under Wine."""

import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import click
import conda_forge

PYTHON_VERSION = "3.11"  # later ones call Windows functions that Debian 12's Wine 8 lacks


def windows_path(path):
    """Wine shows the whole file system as the drive Z."""
    return str(PureWindowsPath("Z:", path))


def wine_settings(folder):
    python = folder / "python"
    return {
        "WINEPREFIX": str(folder / "prefix"),
        "WINEPATH": f"{windows_path(python)};{windows_path(python / 'Library' / 'bin')}",
        "WINEDEBUG": "-all",
        # Use Microsoft's C library, which comes with Python. Open no debugger after a crash,
        # offer to download neither .NET nor a browser, and leave the desktop's menus alone.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe,mscoree,mshtml,winemenubuilder.exe=d",
        "LC_ALL": "C.UTF-8",  # for file names; programs still get the code page 1252
    }


def wine(*command):
    """Run a Windows program, and exit with its status if it fails."""
    # Python under Wine cannot use every kind of Unix stream, but it can use a pipe.
    with subprocess.Popen(
        ["wine", *command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while output := process.stdout.read1():
            click.echo(output, nl=False)
    if process.returncode:
        sys.exit(process.returncode)


def install(requirement, venv):
    platform = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION]
    target = ["--only-binary", ":all:", "--target", venv / "Lib" / "site-packages"]
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", *platform, *target]
    subprocess.run([*command, requirement], check=True)


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--wheel", envvar="TOX_PACKAGE", required=True, help="tox gives the one it built.")
@click.argument("folder", type=click.Path(resolve_path=True, path_type=Path))
@click.argument("arguments", nargs=-1)
def main(wheel, folder, arguments):
    """Keep Windows in FOLDER, install the wheel there, and run `python ARGUMENTS`."""
    if not shutil.which("wine"):
        raise click.ClickException("Wine is missing. On Debian: apt-get install wine wine64")
    conda_forge.install([f"python={PYTHON_VERSION}"], folder / "python", "win-64")
    os.environ.update(wine_settings(folder))
    venv = folder / "venv"
    shutil.rmtree(venv, ignore_errors=True)
    try:
        wine("winecfg", "-v", "win10")
        wine(folder / "python" / "python.exe", "-m", "venv", "--without-pip", windows_path(venv))
        install(f"{wheel}[test]", venv)
        wine(venv / "Scripts" / "python.exe", *arguments)
    finally:
        subprocess.run(["wineserver", "--kill"])  # ends the programs of this WINEPREFIX only


if __name__ == "__main__":
    main()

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


def add_missing_library(folder):
    """Give Wine 8 the ProcessPrng of Windows 10, without which no extension in Rust loads.

    The new library holds no code. It only forwards to an older function that does the same.
    """
    exports = folder / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    link = ["ld", "-m", "i386pep", "--shared", "--entry=0", exports]
    subprocess.run([*link, "-o", exports.with_suffix(".dll")], check=True)


def install(wheel, venv):
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--only-binary=:all:"]
    command += ["--python-platform=x86_64-pc-windows-msvc", f"--python-version={PYTHON_VERSION}"]
    command += ["--target", venv / "Lib" / "site-packages", "--reinstall-package=knn-scratch"]
    subprocess.run([*command, f"{wheel}[test]"], check=True)


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--wheel", envvar="TOX_PACKAGE", required=True, help="tox gives the one it built.")
@click.argument("folder", type=click.Path(resolve_path=True, path_type=Path))
@click.argument("arguments", nargs=-1)
def main(wheel, folder, arguments):
    """Keep Windows in FOLDER, install the wheel there, and run `python ARGUMENTS`."""
    for program in ("wine", "ld"):
        if not shutil.which(program):
            remedy = "On Debian, run: apt-get install wine wine64 wine64-preloader binutils"
            raise click.ClickException(f"{program} is missing. {remedy}")
    conda_forge.install([f"python={PYTHON_VERSION}"], folder / "python", "win-64")
    add_missing_library(folder / "python")
    os.environ.update(wine_settings(folder))
    venv = folder / "venv"
    try:
        wine("winecfg", "-v", "win10")
        wine(folder / "python" / "python.exe", "-m", "venv", "--without-pip", windows_path(venv))
        install(wheel, venv)
        wine(venv / "Scripts" / "python.exe", *arguments)
    finally:
        subprocess.run(["wineserver", "--kill"])  # ends the programs of this WINEPREFIX only


if __name__ == "__main__":
    main()

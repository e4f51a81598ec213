"""Time `knn grade` on classes whose students hand in twelve exercises. Needs R and OpenCV.

Three in four students make mistakes, and the code of one in twenty never ends.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import click
import psutil
from tabulate import tabulate

# A file of the solutions, a piece of it, and what a student might write instead.
MISTAKES = [
    ("ex01_distance.py", ".astype(float)", ""),
    ("ex02_nearest.py", ".astype(float)", ""),
    ("ex02_nearest.py", "[:n]", "[1 : n + 1]"),
    ("ex02_nearest.py", "differences**2", "abs(differences)"),
    ("ex03_vote.py", "candidates[votes.argmax()]", "votes.argmax()"),
    ("ex05_all_distances.py", "np.maximum(squared, 0)", "squared"),
    ("ex06_weighted.py", "1 / distances", "distances"),
    ("ex09_idx.py", ">u4", "<u4"),
    ("ex11_my_knn.R", "order(squared)", "order(-squared)"),
]
HANGS = [
    ("ex02_nearest.py", "\n    return", "\n    while n:\n        n += 1\n    return"),
    ("ex03_vote.py", "\n    return", "\n    while True:\n        print(votes)\n    return"),
    ("ex04_knn.py", "\n    return", "\n    while True: pass\n    return"),
    ("ex04_knn.py", "\n    return", "\n    import time; time.sleep(1e6)\n    return"),
    ("ex11_my_knn.R", "\n  order(", "\n  repeat k <- k + 1\n  order("),
]
LAST_FILE = "ex11_my_knn.R"  # it holds the eleventh and twelfth exercises


def write_class(folder: Path, size: int) -> None:
    """Write a folder for each student: the solutions, with a few changes."""
    solutions = folder.with_name("solutions")
    command = [sys.executable, "-m", "knn_scratch", "exercises", solutions, "--solutions"]
    subprocess.run(command, check=True, capture_output=True)
    texts = {
        path.name: path.read_text("utf-8")
        for path in solutions.glob("ex[0-9]*")
        if path.name <= LAST_FILE
    }
    for file, old, _ in MISTAKES + HANGS:
        if old not in texts[file]:
            raise SystemExit(f"{file} no longer holds {old!r}; bring this script up to date.")
    shutil.rmtree(solutions)
    rng = random.Random(0)
    for number in range(size):
        hangs = number % 20 == 0
        changes = [HANGS[number // 20 % 5]] if hangs else rng.sample(MISTAKES, number % 4)
        work = dict(texts)
        for file, old, new in changes:
            work[file] = work[file].replace(old, new)
        (folder / f"student{number:04}").mkdir(parents=True)
        for file, text in work.items():
            (folder / f"student{number:04}" / file).write_text(text, "utf-8")


def grade(python: str, folder: Path, options: list[str]) -> tuple[float, float, str]:
    """Return the seconds, the grading process's most memory in MB, and the summary's first line."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [python, "-m", "knn_scratch", "grade", folder, *options]
        start, most_memory = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                most_memory = max(most_memory, process.memory_info().rss)
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"knn grade failed under {python}.")
        summary = Path(scratch, "grades", "summary.txt").read_text("utf-8")
    return seconds, most_memory / 2**20, summary.splitlines()[0]


@click.command(help=__doc__)
@click.argument("sizes", type=int, nargs=-1)
@click.option("--against", metavar="PYTHON", help="Also time the kit that this Python has.")
@click.option("--only", metavar="NAMES", help="Grade just these exercises.")
def main(sizes: tuple[int, ...], against: str | None, only: str | None) -> None:
    """Print a row for each size of class and each kit."""
    rows = []
    for size in sizes or (100, 1000):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "class")
            write_class(folder, size)
            for kit, python in [("this", sys.executable), ("other", against)]:
                if python:
                    rows.append([kit, *grade(python, folder, ["--only", only] if only else [])])
    print(tabulate(rows, ["kit", "seconds", "MB", "result"], floatfmt=".1f"))


if __name__ == "__main__":
    main()

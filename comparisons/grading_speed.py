"""Time `knn check`, and `knn grade` on 100 whole folders of which five hang. Needs R and OpenCV."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from knn_scratch.classroom.handout import write_handout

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
    ("ex02_nearest.py", "    return", "    while n:\n        n += 1\n    return"),
    ("ex03_vote.py", "    return", "    while True:\n        print(votes)\n    return"),
    ("ex04_knn.py", "    return", "    while True: pass\n    return"),
    ("ex04_knn.py", "    return", "    import time; time.sleep(1e6)\n    return"),
    ("ex11_my_knn.R", "  order(", "  repeat k <- k + 1\n  order("),
]


def hand_in(folder: Path, changes: list[tuple[str, str, str]]) -> None:
    """Write the solutions, with these changes."""
    write_handout(folder, solutions=True)
    for file, old, new in changes:
        (folder / file).write_text((folder / file).read_text().replace(old, new))


def timed(title: str, *arguments: str | Path) -> None:
    """Run a command of the kit, and print how long it took."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "knn_scratch", *arguments], capture_output=True)
    if done.returncode > 1:
        raise SystemExit((done.stdout + done.stderr).decode())
    print(f"{title}: {time.perf_counter() - start:.2f} s")


with tempfile.TemporaryDirectory() as scratch:
    work, rng = Path(scratch), random.Random(0)
    hand_in(work / "right", [])
    hand_in(work / "wrong", MISTAKES[2:])
    for state in ("right", "wrong"):
        for part in ("ex04_knn.py", "ex11_my_knn.R", ""):
            timed(f"check {state}/{part}", "check", work / state / part)
    for number in range(100):
        changes = [HANGS[number // 20]] if number % 20 == 0 else rng.sample(MISTAKES, number % 4)
        hand_in(work / "class" / f"student{number:02}", changes)
    timed("grade 100", "grade", work / "class", "--out", work / "grades")
    print((work / "grades" / "summary.txt").read_text("utf-8"))

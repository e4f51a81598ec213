"""Work through tasks in one child process, and start another whenever that one is lost."""

import pickle
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import knn_scratch
from knn_scratch.classroom.running import r_code
from knn_scratch.classroom.running.messages import Limits, Reply, Task
from knn_scratch.classroom.running.process import Child
from knn_scratch.crosscheck import UnavailableError
from knn_scratch.crosscheck.adapters.r_session import find_program

LOADING_SECONDS = 30  # the first import of a large library can be slow
_START_PYTHON = (
    "import sys; sys.path.append(sys.argv.pop()); "
    "from knn_scratch.classroom.running.child import main; main()"
)


def run(language: str, tasks: Sequence[Task], limits: Limits) -> Generator[list[Reply]]:
    """Yield the replies to each task, in order."""
    waiting, impatient = deque(tasks), limits._replace(seconds=limits.seconds / 3)
    while waiting:
        with tempfile.TemporaryDirectory(prefix="knn-", ignore_cleanup_errors=True) as scratch:
            command = _prepare(language, list(waiting), Path(scratch), limits)
            with Child(command, Path(scratch), limits) as child:
                if child.receive(LOADING_SECONDS).error:  # no fault of the student's
                    printed = child.printed.decode(errors="replace")
                    raise UnavailableError(f"{command[0]} does not start. It printed:\n{printed}")
                while waiting and child.is_usable:
                    task = waiting.popleft()
                    loaded = child.receive(max(LOADING_SECONDS, limits.seconds))
                    yield [loaded] if loaded.error else list(_replies(child, task))
        # A file that took the child down while loading would do so every time.
        while loaded.error and waiting and waiting[0].target is task.target:
            waiting.popleft()
            yield [loaded]
        if child.ran_out_of_time:  # it is likely to again, so do not wait as long
            limits = impatient


def _replies(child: Child, task: Task) -> Iterator[Reply]:
    for _ in task.calls:
        yield (reply := child.receive(child.limits.seconds))
        if reply.stopped:
            return


def _prepare(language: str, tasks: Sequence[Task], scratch: Path, limits: Limits) -> list[str]:
    """Write the job into `scratch`, and return the command that carries it out."""
    if language == "r":
        (scratch / "job.R").write_text(r_code.job(tasks, limits), "ascii")
        for script in ("child.R", "loader.R"):
            shutil.copyfile(Path(__file__).with_name(script), scratch / script)
        return [find_program("Rscript"), "--no-init-file", "--no-site-file", "child.R"]
    (scratch / "job.pickle").write_bytes(pickle.dumps(tasks))
    return [
        sys.executable,
        "-B",
        "-P",
        "-c",
        _START_PYTHON,
        str(Path(*knn_scratch.__path__).parent),
    ]

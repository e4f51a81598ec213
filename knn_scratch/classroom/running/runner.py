"""Start worker processes, keep them within the limits, and end them.

Each student's code gets a new process. On Linux a worker that has already started Python or R
forks one, which takes a millisecond. Elsewhere the worker is that process, and serves one student.
The limits guard against accidents only.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any, Self

import psutil

import knn_scratch
from knn_scratch.classroom.running import r_code
from knn_scratch.classroom.running.messages import (
    DONE,
    LOADING_SECONDS,
    READY,
    Limits,
    Reply,
    Request,
    Target,
)
from knn_scratch.crosscheck import UnavailableError
from knn_scratch.crosscheck.adapters.r_session import find_program

FORKS = sys.platform == "linux"  # Windows cannot fork, and on macOS it is unsafe with numpy
_POLLING_SECONDS = 0.05
_ENDED = "The process ended before the function returned."
_ENVIRONMENT = {
    "LANGUAGE": "en",  # R's messages, which the diagnosis reads
    "MPLBACKEND": "agg",  # plt.show() opens no window
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",  # the order of a set, and so the score, is the same every time
    "PYTHONIOENCODING": "utf-8:replace",
}
_START_PYTHON = (
    "import sys; sys.path.append(sys.argv.pop()); "
    "from knn_scratch.classroom.running.worker import main; main(sys.argv.pop() == 'fork')"
)


class Cancelled(Exception):
    """The runner was closed while a check was using it."""


def encoded(variables: dict[str, Any], language: str) -> bytes:
    """Return the input of one call, as `Session.call` takes it."""
    return r_code.named_list(variables).encode() if language == "r" else pickle.dumps(variables)


class Runner:
    """A pool of workers that several threads may share. Closing it ends them all at once."""

    def __init__(self, limits: Limits = Limits()) -> None:  # noqa: B008 (it is immutable)
        self.limits = limits
        self._lock = Lock()
        self._is_closed = False
        self._workers: set[_Worker] = set()
        self._idle: dict[str, list[_Worker]] = {"python": [], "r": []}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End every process and remove every scratch folder. Running checks raise Cancelled."""
        with self._lock:
            self._is_closed = True
            for worker in self._workers:
                worker.end()
            self._workers.clear()

    @contextmanager
    def session(self, language: str) -> Iterator["Session"]:
        """Yield a session for one student's code in `language`, "python" or "r"."""
        session = Session(self, language)
        try:
            yield session
        finally:
            session.end()

    def borrow(self, language: str) -> "_Worker":
        """Return an idle worker or a new one."""
        with self._lock:
            if self._is_closed:
                raise Cancelled
            worker = self._idle[language].pop() if self._idle[language] else _Worker(language)
            self._workers.add(worker)
            return worker

    def give_back(self, worker: "_Worker") -> None:
        """End the student's process, and keep the worker if it can start another."""
        with self._lock:
            if worker.forks and worker.is_waiting and not self._is_closed:
                worker.end_student()
                self._idle[worker.language].append(worker)
            else:
                worker.end()
                self._workers.discard(worker)


class Session:
    """Makes calls for one student. If their process is lost, the next call starts another."""

    def __init__(self, runner: Runner, language: str) -> None:
        self.language = language
        self.reused_names: set[Target] = set()  # these might work better `as_first_run`
        self._runner = runner
        self._limits = runner.limits
        self._worker: _Worker | None = None
        self._sent: dict[Target, int] = {}
        self._hangs_on_loading: dict[tuple[Target, str], Reply] = {}

    def call(
        self, target: Target, call: str, inputs: Sequence[bytes], may_be_slow: bool = False
    ) -> list[Reply]:
        """Return a reply for each input, but none after one that was stopped or did not load."""
        if (target, call) in self._hangs_on_loading:
            return [self._hangs_on_loading[target, call]]
        if self._worker is None:
            self._worker = self._runner.borrow(self.language)
            self._worker.wait_until_ready()
        loaded, *replies = self._worker.ask(self._request(target, call, inputs), self._limits)
        if not may_be_slow and [loaded, *replies][-1].ran_out_of_time:  # it is likely to again
            self._limits = self._limits._replace(seconds=self._runner.limits.seconds / 3)
        if not self._worker.is_waiting:
            if loaded.error:
                self._hangs_on_loading[target, call] = loaded
            self.end()
        if loaded.value:
            self.reused_names.add(target)
        return [loaded] if loaded.error else replies

    def end(self) -> None:
        """End the student's process, if there is one."""
        if self._worker:
            self._runner.give_back(self._worker)
        self._worker = None
        self._sent.clear()

    def _request(self, target: Target, call: str, inputs: Sequence[bytes]) -> bytes:
        is_new = target not in self._sent
        number = self._sent.setdefault(target, len(self._sent))
        request = Request(number, target if is_new else None, call, inputs, self._limits.seconds)
        return r_code.request(request) if self.language == "r" else pickle.dumps(request)


class _Worker:
    """A Python or R process with a scratch folder. messages.py describes the exchange."""

    def __init__(self, language: str) -> None:
        self.language, self.forks = language, FORKS
        self.is_waiting = False  # for a request
        self._command = _command(language, self.forks)
        self._is_ended = False
        self._writing = Lock()  # no file may be written while the folder is being removed
        self._printed = ""
        self._signals: SimpleQueue[str] = SimpleQueue()
        self._folder = Path(tempfile.mkdtemp(prefix="knn-")).resolve()
        # In a process group of its own, it does not get the user's Ctrl-C.
        self._process = psutil.Popen(
            self._command,
            cwd=self._folder,
            env=os.environ | _ENVIRONMENT | {"TMPDIR": str(self._folder)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._student: psutil.Process = self._process
        self._reader = Thread(target=self._read_signals, daemon=True)
        self._reader.start()

    def wait_until_ready(self) -> None:
        """Wait for a new process. If none comes, that is no fault of the student's."""
        signals = (self._next_signal() for _ in range(round(LOADING_SECONDS / _POLLING_SECONDS)))
        signal = next(filter(None, signals), "")
        if not signal.startswith(READY):
            raise UnavailableError(f"{self._command[0]} does not start:\n{self._printed}")
        with suppress(psutil.Error):
            self._student = psutil.Process(int(signal.removeprefix(READY)))
        self.is_waiting = True

    def ask(self, request: bytes, limits: Limits) -> list[Reply]:
        """Return the replies. If a limit was broken, the last one says which."""
        self.is_waiting = False
        replies = self._folder / "replies"
        with self._writing:
            if self._is_ended:
                raise Cancelled
            (self._folder / "request").write_bytes(request)
            replies.write_bytes(b"")
            with suppress(OSError):  # if it has ended, its signals will say so
                self._process.stdin.write(b"\n")
        try:
            problem = self._wait_until_done(replies, limits)
            *lines, _ = replies.read_bytes().decode(errors="replace").split("\n")
        except OSError:
            if self._is_ended:
                raise Cancelled from None
            raise
        self.is_waiting = not problem
        answered = [Reply(**fields) for fields in json.loads(f"[{','.join(lines)}]")]
        return [*answered, Reply(error=problem, stopped=True)] if problem else answered

    def _wait_until_done(self, replies: Path, limits: Limits) -> str:
        """Return "" when all the calls have been made, or else what went wrong."""
        size, waited = 0, 0.0
        while not (signal := self._next_signal()):
            # Counting polls, not reading a clock, leaves out time when the computer was asleep.
            waited += _POLLING_SECONDS
            if (new_size := replies.stat().st_size) > size:
                size, waited = new_size, 0
            # Listing its children is slow, and a quick call has none.
            processes = _with_descendants(self._student) if waited > 1 else [self._student]
            seconds = limits.seconds if size else max(limits.seconds, LOADING_SECONDS)
            if _megabytes(processes) > limits.megabytes:
                return f"Stopped: it took more than {limits.megabytes} MB of memory."
            if waited > seconds:
                return f"Stopped: it gave no answer within {seconds:.3g} s."
            if self._process.poll() is not None:  # one of its children may hold the pipe open
                return _ENDED
        return "" if signal == DONE else _ENDED

    def _next_signal(self) -> str:
        try:
            signal = self._signals.get(timeout=_POLLING_SECONDS)
        except Empty:
            signal = ""
        if self._is_ended:
            raise Cancelled
        return signal

    def _read_signals(self) -> None:
        with self._process.stdout as raw, open(raw.fileno(), "rb", closefd=False) as stream:
            while line := stream.readline(2**16).decode(errors="replace"):
                printed, mark, rest = line.partition("@@knn-")
                self._printed = (self._printed + printed)[-1000:]
                if mark:
                    self._signals.put(mark + rest.strip())
        self._signals.put("ended")

    def end_student(self) -> None:
        """End the forked process and all that it started. The worker then forks another."""
        self.is_waiting = False
        _kill(_with_descendants(self._student))

    def end(self) -> None:
        """End the worker and all that it started, and remove its folder."""
        with self._writing:
            if self._is_ended:
                return
            self._is_ended = True
        self._signals.put("ended")
        family = _with_descendants(self._process)
        _kill(family)
        # A process whose parent has died is nobody's descendant, but still works in the folder.
        _kill(orphans := list(_working_in(self._folder)))
        self._process.wait()
        self._process.stdin.close()
        self._reader.join(timeout=0.5)
        _wait_for(family + orphans)  # Windows cannot remove a folder that is in use
        shutil.rmtree(self._folder, ignore_errors=True)


def _command(language: str, forks: bool) -> list[str]:
    mode = "fork" if forks else "once"
    if language == "r":
        script = str(Path(__file__).with_name("worker.R"))
        loader = str(Path(__file__).with_name("loader.R"))
        return [find_program("Rscript"), "--no-init-file", "--no-site-file", script, loader, mode]
    kit = str(Path(*knn_scratch.__path__).parent)
    return [sys.executable, "-B", "-P", "-c", _START_PYTHON, mode, kit]


def _with_descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def _working_in(folder: Path) -> Iterator[psutil.Process]:
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if Path(process.cwd()).is_relative_to(folder):
                yield process


def _kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def _wait_for(killed: list[psutil.Process]) -> None:
    deadline = time.monotonic() + 0.5
    for process in killed:
        with suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.002)


def _megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20

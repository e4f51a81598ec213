"""A child process under limits on time, memory and output. This guards against accidents only."""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Self

import psutil

from knn_scratch.classroom.running.messages import MARK, Limits, Reply

_ENVIRONMENT = {
    "LANGUAGE": "en",  # R's messages, which the diagnosis reads
    "MPLBACKEND": "agg",  # plt.show() opens no window
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",  # the order of a set, and so the score, is the same every time
    "PYTHONIOENCODING": "utf-8:replace",
}


class Child:
    """Runs `command` in `folder`. Leaving the `with` block ends all that it has started."""

    def __init__(self, command: list[str], folder: Path, limits: Limits) -> None:
        self.folder, self.limits = folder.resolve(), limits
        self.printed = b""  # the end of it
        self.process = psutil.Popen(
            command,
            cwd=folder,
            env=os.environ | _ENVIRONMENT | {"TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.is_usable, self.ran_out_of_time = True, False
        self._replies: SimpleQueue[Reply | str] = SimpleQueue()  # a string says why there are none
        self._reader = Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill_all()
        self.process.wait()
        self._reader.join(timeout=5)

    def receive(self, seconds: float) -> Reply:
        """Return the next reply, or one that tells which limit was broken first."""
        start = time.monotonic()
        reply: Reply | str = ""
        while not reply:
            try:
                reply = self._replies.get(timeout=0.02)
            except Empty:
                if self.process.poll() is not None:
                    self._kill_all()  # what it left behind would hold the pipe open
                waited = time.monotonic() - start
                # Looking for its children is slow, and a quick call has none.
                if (
                    _megabytes(self._family() if waited > 1 else [self.process])
                    > self.limits.megabytes
                ):
                    reply = f"Stopped: it took more than {self.limits.megabytes} MB of memory."
                elif waited > seconds:
                    reply = f"Stopped: it gave no answer within {seconds:.3g} s."
                    self.ran_out_of_time = True
        if isinstance(reply, Reply):
            return reply
        self.is_usable = False
        return Reply(error=reply, stopped=True)

    def _read(self) -> None:
        count = 0
        with self.process.stdout as stream:
            while count <= self.limits.output and (line := stream.readline(self.limits.output)):
                printed, mark, message = line.partition(MARK.encode())
                count += len(line)
                self.printed = (self.printed + printed[-500:])[-500:]
                if mark and count <= self.limits.output:
                    with suppress(ValueError, TypeError):  # not a reply after all
                        self._replies.put(Reply(**json.loads(message.decode(errors="replace"))))
                        count = 0
        self._replies.put(
            f"Stopped: it printed more than {self.limits.output >> 20} MB."
            if count > self.limits.output
            else "The process ended before the function returned."
        )

    def _family(self) -> list[psutil.Process]:
        try:
            return [self.process, *self.process.children(recursive=True)]
        except psutil.Error:
            return []

    def _kill_all(self) -> None:
        # A process whose parent has died is in no family, but still works in the scratch folder.
        doomed = self._family()
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                other = psutil.Process(pid)
                if Path(other.cwd()).is_relative_to(self.folder):
                    doomed.append(other)
        for each in doomed:
            with suppress(psutil.Error):
                each.kill()


def _megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20

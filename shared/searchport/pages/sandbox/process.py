"""A worker process, as its parent sees it."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import searchport
from searchport.pages.sandbox.messages import READY, PageStarted, Reply, Request

# What an interpreter needs in order to start. Nothing else is passed on, so no credential is.
_INHERITED = (
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "SYSTEMROOT",
    "PYTHONHOME",
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONPYCACHEPREFIX",
)
# Libraries start a thread for each core unless told otherwise, and each one's stack counts against the memory limit.
_SINGLE_THREADED = {"TOKIO_WORKER_THREADS": "1", "RAYON_NUM_THREADS": "1"}
# The exit statuses of a worker that something else ended: by SIGTERM, by SIGKILL, or by closing its input.
_ENDED_FROM_OUTSIDE = (-15, -9, 0)


class WorkerDied(Exception):
    """The worker ended without a reply. `last` is its last message, if it got as far as reading the request."""

    def __init__(self, status: int, last: PageStarted | None) -> None:
        super().__init__(f"the process that reads pages ended with status {status}")
        # Whether the request is what ended it.
        self.by_request = last is not None and status not in _ENDED_FROM_OUTSIDE
        # The page of a PDF that it was reading.
        self.page = last.number if last else None


class Worker:
    """Starts a process, and returns before it is ready. `kill` may be called while `exchange` is running."""

    def __init__(self) -> None:
        # Plain pipes, since multiprocessing needs /dev/shm, which Lambda lacks, and runs the program's main module.
        self._process = subprocess.Popen(
            [sys.executable, "-S", "-P", "-m", "searchport.pages.sandbox.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_environment(),
            # Ctrl-C is for the parent to handle.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout
        self._starting = threading.Lock()
        # True until somebody has waited for it, however long ago it became ready.
        self.may_be_starting = True

    def wait_until_ready(self) -> None:
        """Blocks until it has started, or has ended. Any thread may call this at any time."""
        with self._starting:
            if self.may_be_starting:
                # A pipe that has been closed raises ValueError.
                with suppress(OSError, ValueError):
                    self._replies.read(len(READY))
                self.may_be_starting = False

    def exchange(self, request: Request) -> Reply:
        """Blocks until the worker replies. Raises `WorkerDied` if it ends first."""
        last = None
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            self.wait_until_ready()
            while True:
                message = pickle.load(self._replies)
                if isinstance(message, Reply):
                    return message
                last = message
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerDied(self._process.wait(), last) from None

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        """Kills the process and waits until it has gone."""
        self.kill()
        self._process.wait()
        self.close_pipes()

    def close_pipes(self) -> None:
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


def _environment() -> dict[str, str]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment.update(_SINGLE_THREADED)
    # The worker finds modules where the parent does: Lambda's runtime adds the layer to `sys.path` itself. The
    # package's own folder is named too, since an editable install may be found by an import hook.
    folders = [*sys.path, str(Path(searchport.__file__).parents[1])]
    environment["PYTHONPATH"] = os.pathsep.join(str(Path(folder).absolute()) for folder in folders)
    if sys.dont_write_bytecode:
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
    return environment

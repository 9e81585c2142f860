"""Running a command against the settings of this machine."""

import asyncio
import logging
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from searchport.api.client import Searchport
from searchport.api.variables import local_variables
from searchport.cli.env_file import named_env_file
from searchport.util.aws import Aws

T = TypeVar("T")


def variables() -> dict[str, str]:
    """The user's config file, then the environment, then `--env-file`. A later one wins."""
    return local_variables(named_env_file())


def run(work: Callable[[Searchport], Awaitable[T]], settings: Mapping[str, str], aws: Aws | None = None) -> T:
    """Runs `work` with a client, which is closed however it ends, so that no job keeps its money."""

    async def with_client() -> T:
        client = Searchport(settings, aws=aws)
        task = asyncio.ensure_future(work(client))
        try:
            with _cancelled_by_sigterm(task):
                return await task
        finally:
            await client.aclose()

    logging.basicConfig(format="%(levelname)s %(message)s", level=logging.WARNING)
    try:
        return asyncio.run(with_client())
    except asyncio.CancelledError:
        raise SystemExit(128 + signal.SIGTERM) from None


@contextmanager
def _cancelled_by_sigterm(task: "asyncio.Future[T]") -> Iterator[None]:
    """Makes SIGTERM end the work as Ctrl-C does. By default it would end the process with nothing cleaned up."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = asyncio.get_running_loop()
    previous = signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)

"""Starting and ending in less time, since Lambda bills start-up and it is most of what a command takes."""

import atexit
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

# New objects between two looks for garbage. Python's own default is 700, or 2,000 since 3.13.
_OBJECTS_A_COLLECTION = 10_000


@contextmanager
def paused_gc() -> Iterator[None]:
    """Start-up makes many objects and no garbage, so collections during it only cost time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def tune_for_server() -> None:
    """A call makes hundreds of objects that end with it, so by default most calls would pay for a collection."""
    gc.set_threshold(_OBJECTS_A_COLLECTION)


def tune_for_command() -> None:
    """Skips work that only a host program would need. Call it before pydantic is imported."""
    # To find its plugins, pydantic reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Python looks through every object for garbage as it exits, though the system is about to free them all.
    atexit.register(gc.freeze)


def import_sdk() -> None:
    """The SDK defines several hundred models and a call uses a dozen, so each is built on first use."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    try:
        import mcp.server  # noqa: F401
    finally:
        del BaseModel.model_config["defer_build"]

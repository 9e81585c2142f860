"""Importing the MCP SDK in less time, since Lambda bills start-up and a client waits for it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused_gc() -> Iterator[None]:
    """Start-up makes many objects and no garbage, so collections during it only cost time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def import_sdk() -> None:
    """The SDK defines several hundred models and a call uses a dozen, so each is built on first use."""
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    try:
        import mcp.server  # noqa: F401
    finally:
        del BaseModel.model_config["defer_build"]

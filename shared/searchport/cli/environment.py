"""Where a command's settings come from, and running it against them."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import TypeVar

import click
import platformdirs

from searchport.errors import BadInput
from searchport.runtime import Runtime
from searchport.util.aws import Aws

T = TypeVar("T")


def config_file() -> Path:
    return platformdirs.user_config_path("searchport", appauthor=False) / ".env"


def variables() -> dict[str, str]:
    """The user's config file, then the environment, then `--env-file`. A later one wins.

    A `.env` in the working folder is not read: clients start servers inside other people's repositories.
    """
    named = click.get_current_context().meta.get("env_file")
    sources = (_read(config_file()), os.environ, _read(Path(named)) if named else {})
    return {name: value for source in sources for name, value in source.items() if value and value.strip()}


def _read(path: Path) -> Mapping[str, str | None]:
    if not path.exists():
        return {}
    from dotenv import dotenv_values

    try:
        return dotenv_values(path, encoding="utf-8-sig", interpolate=False)
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8; save it again in that encoding") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror})") from None


def run(work: Callable[[Runtime], Awaitable[T]], settings: Mapping[str, str], aws: Aws | None = None) -> T:
    async def managed() -> T:
        runtime = Runtime(settings, aws=aws)
        try:
            return await work(runtime)
        finally:
            await runtime.aclose()

    logging.basicConfig(format="%(levelname)s %(message)s", level=logging.WARNING)
    return asyncio.run(managed())

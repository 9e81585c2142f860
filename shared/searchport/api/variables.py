"""Where settings come from: files and the environment on a laptop, and SSM too in a stack."""

import asyncio
import logging
import os
import random
from collections.abc import Mapping
from pathlib import Path

from searchport.errors import BadInput, SearchportError
from searchport.util.aws import Aws
from searchport.util.clock import MINUTE, Clock

# With the jitter, a changed provider key takes effect within five minutes.
REFRESH_SECONDS = 4 * MINUTE
# With no parameters yet, `searchport setup` is about to write the first and then call.
EMPTY_REFRESH_SECONDS = 5
_RETRY_SECONDS = 15
# Instances that started together should not all read again together.
_JITTER = 0.2
# SSM allows an account 40 reads a second, so a burst of cold starts has to wait its turn.
_FIRST_READ_ATTEMPTS = 7

log = logging.getLogger(__name__)


def config_file() -> Path:
    # Not in the layer.
    import platformdirs

    return platformdirs.user_config_path("searchport", appauthor=False) / ".env"


def local_variables(env_file: Path | None = None) -> dict[str, str]:
    """The user's config file, then the environment, then `env_file`. A later one wins.

    A `.env` in the working folder is not read: clients start servers inside other people's repositories.
    """
    sources = [read_env_file(config_file()), os.environ]
    if env_file:
        sources.append(read_env_file(env_file))
    return {name: value for source in sources for name, value in source.items() if value and value.strip()}


def read_env_file(path: Path) -> Mapping[str, str | None]:
    if not path.exists():
        return {}
    # Not in the layer.
    from dotenv import dotenv_values

    try:
        return dotenv_values(path, encoding="utf-8-sig", interpolate=False)
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8; save it again in that encoding") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror})") from None


class StackParameters:
    """A stack's provider keys and other settings in SSM, read again every few minutes."""

    def __init__(self, aws: Aws, path: str, clock: Clock) -> None:
        self._aws = aws
        self._path = path
        self._clock = clock
        self._values: dict[str, str] | None = None
        self._due = 0.0
        self._reading = asyncio.Lock()

    async def current(self) -> dict[str, str]:
        """The parameters by name. If SSM fails, the last that were read; it is an error only when there are none."""
        from botocore.exceptions import BotoCoreError, ClientError

        async with self._reading:
            if self._values is not None and self._clock() < self._due:
                return self._values
            try:
                self._values = await self._read()
                seconds = REFRESH_SECONDS * random.uniform(1, 1 + _JITTER) if self._values else EMPTY_REFRESH_SECONDS
            except (BotoCoreError, ClientError) as error:
                # botocore's message names the error and the path, and holds no value.
                log.error("the provider keys could not be read from SSM: %s", error)
                # Without its keys the stack would quietly search with keyless providers.
                if self._values is None:
                    message = "The provider keys could not be read from SSM; the log has the cause"
                    raise SearchportError(message) from error
                seconds = _RETRY_SECONDS
            self._due = self._clock() + seconds
            return self._values

    async def _read(self) -> dict[str, str]:
        attempts = _FIRST_READ_ATTEMPTS if self._values is None else 1
        request = {"Path": self._path, "WithDecryption": True}
        values = {}
        while True:
            reply = await self._aws.call("ssm", "get_parameters_by_path", request, attempts=attempts)
            for parameter in reply["Parameters"]:
                values[parameter["Name"].rpartition("/")[2]] = parameter["Value"]
            if not reply.get("NextToken"):
                return values
            request["NextToken"] = reply["NextToken"]

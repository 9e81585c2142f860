"""The two places where settings are saved: the user's config file, and a stack's SSM path."""

import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol, TypeVar

import dotenv

from searchport.api.client import Searchport
from searchport.api.variables import config_file, read_env_file
from searchport.cli.config_names import NAMES, OVERRIDABLE_PARAMETERS, PARAMETERS
from searchport.cli.environment import run, variables
from searchport.cli.stacks import Stack
from searchport.errors import SearchportError

T = TypeVar("T")


class Place(Protocol):
    # For messages, such as "SSM, under /searchport/main".
    label: str
    on_stack: bool
    # When a change starts to count, as a sentence.
    takes_effect: str

    def sources(self) -> dict[str, Mapping[str, str]]:
        """Every source of settings that applies here, by a short name. A later one wins."""

    def saved(self) -> Mapping[str, str]:
        """The one source that `save` and `remove` change."""

    def save(self, name: str, value: str) -> None: ...

    def remove(self, name: str) -> None: ...

    def precedence_note(self, name: str) -> str:
        """A sentence on any other source of this setting, or ""."""

    def with_store(self, work: Callable[[Searchport], Awaitable[T]]) -> T:
        """Runs `work` with a client that has this place's store and none of its other settings, which may be bad."""


class ConfigFile:
    on_stack = False
    takes_effect = "A server that is running must be restarted."

    def __init__(self) -> None:
        self._path = config_file()
        self.label = str(self._path)

    def sources(self) -> dict[str, Mapping[str, str]]:
        environment = {name: value for name, value in os.environ.items() if name in NAMES and value.strip()}
        return {"config file": self.saved(), "environment": environment}

    def saved(self) -> Mapping[str, str]:
        return {name: value for name, value in read_env_file(self._path).items() if value}

    def save(self, name: str, value: str) -> None:
        with self._writing():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # It keeps the other lines, replaces the file in one step, and makes a new one readable only by its owner.
            dotenv.set_key(self._path, name, value, follow_symlinks=True)

    def remove(self, name: str) -> None:
        with self._writing():
            dotenv.unset_key(self._path, name, follow_symlinks=True)

    def precedence_note(self, name: str) -> str:
        if name in self.sources()["environment"]:
            return f"{name} is also set in your environment, which wins over the file."
        return ""

    def with_store(self, work: Callable[[Searchport], Awaitable[T]]) -> T:
        local = variables()
        return run(work, {name: local[name] for name in ("SEARCH_DATA_DIR", "SEARCH_TABLE") if name in local})

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise SearchportError(f"{self._path} cannot be written ({error.strerror})") from None


class SsmPath:
    on_stack = True
    takes_effect = "It takes effect within five minutes."

    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self.label = f"SSM, under {stack.outputs['SecretsPath']}"

    def sources(self) -> dict[str, Mapping[str, str]]:
        variables = self._stack.variables()
        parameters = {name: variables[name] for name in PARAMETERS if variables.get(name)}
        return {"stack parameter": parameters, "SSM": self.saved()}

    def saved(self) -> Mapping[str, str]:
        return self._stack.secrets()

    def save(self, name: str, value: str) -> None:
        self._stack.put_secret(name, value)

    def remove(self, name: str) -> None:
        self._stack.delete_secret(name)

    def precedence_note(self, name: str) -> str:
        if name in OVERRIDABLE_PARAMETERS:
            return f"The stack's {OVERRIDABLE_PARAMETERS[name]} parameter applies only while SSM has no {name}."
        return ""

    def with_store(self, work: Callable[[Searchport], Awaitable[T]]) -> T:
        return self._stack.with_store(work)

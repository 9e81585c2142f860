"""Web search, page reading and cited research for AI agents.

    async with searchport.Searchport() as client:
        answer = await client.lookup("How tall is the Eiffel Tower?")

Each name is imported when it is first used, so that `searchport --help` and a cold start pay for none of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from searchport.api.exports import *  # noqa: F403

__version__ = "0.2.0"


def __getattr__(name: str) -> Any:
    # `from searchport import some_module` asks here first, and must not load the core.
    if name[0].isupper() or name == "__all__":
        exports = import_module("searchport.api.exports")
        if hasattr(exports, name):
            return getattr(exports, name)
    raise AttributeError(f"module 'searchport' has no attribute {name!r}")

"""AWS clients with short timeouts, made on first use and called off the event loop."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# One search_many can have this many store requests under way.
_CONNECTIONS = 32
_CONNECT_SECONDS = 3.0


class Aws:
    """One process's botocore clients. With no Region or profile, botocore finds its own."""

    def __init__(self, region: str | None = None, profile: str | None = None) -> None:
        self._region = region
        self._profile = profile
        self._session: Any = None
        self._clients: dict[tuple[str, float, int, str | None], Any] = {}
        # A client may be shared between threads, but a session may not.
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(_CONNECTIONS, thread_name_prefix="aws")

    def client(self, service: str, *, timeout: float = 2.0, attempts: int = 1, region: str | None = None) -> Any:
        """A blocking client, which is kept for the next caller with the same options.

        Left alone, botocore would wait 60 s and try up to ten times, and some writes must not be repeated blindly.
        """
        options = (service, timeout, attempts, region)
        with self._lock:
            if options not in self._clients:
                self._clients[options] = self._new_client(*options)
            return self._clients[options]

    async def call(
        self,
        service: str,
        operation: str,
        params: dict[str, Any],
        *,
        timeout: float = 2.0,
        attempts: int = 1,
        region: str | None = None,
    ) -> dict[str, Any]:
        """Runs one operation in a thread. A streamed `body` comes back as text. Failures are botocore's."""

        def blocking() -> dict[str, Any]:
            client = self.client(service, timeout=timeout, attempts=attempts, region=region)
            result = dict(getattr(client, operation)(**params))
            if hasattr(result.get("body"), "read"):
                result["body"] = result["body"].read().decode()
            return result

        return await asyncio.get_running_loop().run_in_executor(self._threads, blocking)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for client in self._clients.values():
            client.close()

    def _new_client(self, service: str, timeout: float, attempts: int, region: str | None) -> Any:
        # Imported here, since a laptop with no stack never needs botocore and it is slow to load.
        from botocore.config import Config
        from botocore.session import Session

        if self._session is None:
            self._session = Session(profile=self._profile)
        config = Config(
            connect_timeout=min(timeout, _CONNECT_SECONDS),
            read_timeout=timeout,
            retries={"mode": "standard", "total_max_attempts": attempts},
            max_pool_connections=_CONNECTIONS,
        )
        return self._session.create_client(service, region_name=region or self._region, config=config)

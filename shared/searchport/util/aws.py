"""AWS clients with short timeouts, made on first use and called off the event loop."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# One search_many can have this many store requests under way.
_CONNECTIONS = 32


class Aws:
    def __init__(self, region: str | None = None, profile: str | None = None) -> None:
        self._region, self._profile = region, profile
        self._session: Any = None
        self._clients: dict[tuple[str, float, int], Any] = {}
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(_CONNECTIONS, thread_name_prefix="aws")

    def client(self, service: str, *, timeout: float = 2.0, attempts: int = 1) -> Any:
        """botocore would wait 60 s and try ten times, and some writes must not be repeated blindly."""
        with self._lock:
            if (service, timeout, attempts) not in self._clients:
                from botocore.config import Config
                from botocore.session import Session

                self._session = self._session or Session(profile=self._profile)
                config = Config(
                    connect_timeout=min(timeout, 3.0),
                    read_timeout=timeout,
                    retries={"mode": "standard", "total_max_attempts": attempts},
                    max_pool_connections=_CONNECTIONS,
                )
                client = self._session.create_client(service, region_name=self._region, config=config)
                self._clients[service, timeout, attempts] = client
            return self._clients[service, timeout, attempts]

    async def call(
        self, service: str, operation: str, params: dict[str, Any], *, timeout: float = 2.0, attempts: int = 1
    ) -> dict[str, Any]:
        def blocking() -> dict[str, Any]:
            client = self.client(service, timeout=timeout, attempts=attempts)
            return dict(getattr(client, operation)(**params))

        return await asyncio.get_running_loop().run_in_executor(self._threads, blocking)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for client in self._clients.values():
            client.close()

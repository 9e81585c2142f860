"""The one place where a request leaves for a provider."""

import json
import zlib
from typing import TYPE_CHECKING

from searchport import __version__
from searchport.errors import Failure, ProviderError
from searchport.providers.exchange import AwsCall, Http, Reply
from searchport.util.aws import Aws
from searchport.util.bodies import ACCEPT_ENCODING, BodyTooLarge, read_body
from searchport.util.clock import Clock

if TYPE_CHECKING:
    import httpx

MAX_REPLY_BYTES = 10_000_000
_HEADERS = {"user-agent": f"searchport/{__version__}", "accept-encoding": ACCEPT_ENCODING}
# A connection that has not opened by now has cost nothing, and the next provider is the better bet.
_CONNECT_SECONDS = 4.0


class Transport:
    def __init__(self, aws: Aws, clock: Clock, transport: "httpx.AsyncBaseTransport | None" = None) -> None:
        self._aws, self._clock, self._transport = aws, clock, transport
        self._client: httpx.AsyncClient | None = None

    async def send(self, request: Http | AwsCall, timeout: float) -> Reply:
        """The reply, whatever its status. Redirects are not followed, since they would carry the key along."""
        return await (self._http(request) if isinstance(request, Http) else self._call_aws(request, timeout))

    async def _http(self, request: Http) -> Reply:
        import httpx

        if self._client is None:
            limits = httpx.Limits(max_connections=200, max_keepalive_connections=20, keepalive_expiry=50)
            self._client = httpx.AsyncClient(transport=self._transport, limits=limits)
        try:
            # Built here and not by the client, which would add the cookies of earlier replies.
            outgoing = httpx.Request(
                request.method,
                request.url,
                params=request.params,
                headers=_HEADERS | {name.lower(): value for name, value in request.headers.items()},
                json=request.json,
                data=request.form,
                extensions={"timeout": httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()},
            )
            response = await self._client.send(outgoing, stream=True)
            try:
                body = await read_body(response, MAX_REPLY_BYTES)
            finally:
                await response.aclose()
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            raise ProviderError(Failure.OUTAGE, "could not connect", billed=False) from None
        except (httpx.InvalidURL, ValueError):
            raise ProviderError(Failure.REFUSED, "it does not make a valid request", billed=False) from None
        except httpx.HTTPError:
            raise ProviderError(Failure.OUTAGE, "the connection broke") from None
        except (BodyTooLarge, zlib.error):
            raise ProviderError(Failure.MALFORMED, "too large or badly compressed") from None
        return Reply(response.status_code, body, dict(response.headers), self._clock())

    async def _call_aws(self, request: AwsCall, timeout: float) -> Reply:
        from botocore import exceptions

        try:
            body = await self._aws.call(request.service, request.operation, request.params, timeout=timeout)
            status = 200
        except exceptions.ClientError as error:
            fault, status = error.response["Error"], error.response["ResponseMetadata"]["HTTPStatusCode"]
            body = {"code": fault.get("Code"), "message": fault.get("Message")}
        except exceptions.HTTPClientError:
            raise ProviderError(Failure.OUTAGE, "the connection broke") from None
        except exceptions.ParamValidationError:
            raise ProviderError(Failure.REFUSED, "outside the API's limits", billed=False) from None
        except exceptions.BotoCoreError as error:
            kind = Failure.OUTAGE if isinstance(error, exceptions.ConnectionError) else Failure.BAD_KEY
            raise ProviderError(kind, type(error).__name__, billed=False) from None
        return Reply(status, json.dumps(body, default=str).encode(), at=self._clock())

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()

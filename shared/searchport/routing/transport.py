"""The one place where a request leaves for a provider.

httpx and botocore are imported on first use, so that a call which sends nothing does not wait for them.
"""

import json
import zlib
from typing import TYPE_CHECKING

from searchport.errors import Failure, ProviderError, Unreachable
from searchport.providers.exchange import AwsCall, Http, Reply
from searchport.util.aws import Aws
from searchport.util.bodies import ACCEPT_ENCODING, BodyTooLarge, read_body
from searchport.util.clock import Clock
from searchport.util.tls import tls_context
from searchport.util.user_agent import user_agent

if TYPE_CHECKING:
    import httpx

MAX_REPLY_BYTES = 10_000_000
# A connection that has not opened by now has cost nothing, and the next provider is the better bet.
_CONNECT_SECONDS = 4.0


class Transport:
    """Pooled connections to the providers. `contact` is the owner's address, for the User-Agent."""

    def __init__(
        self, aws: Aws, clock: Clock, transport: "httpx.AsyncBaseTransport | None" = None, *, contact: str | None = None
    ) -> None:
        self._aws = aws
        self._clock = clock
        self._transport = transport
        self._headers = {"user-agent": user_agent(contact), "accept-encoding": ACCEPT_ENCODING}
        self._client: httpx.AsyncClient | None = None

    async def send(self, request: Http | AwsCall, timeout: float) -> Reply:
        """The reply, whatever its status, or a `ProviderError` when none came.

        Redirects are not followed, since they would carry the key along.
        """
        if isinstance(request, Http):
            return await self._send_http(request)
        return await self._call_aws(request, timeout)

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()

    def _new_client(self) -> "httpx.AsyncClient":
        import httpx

        limits = httpx.Limits(max_connections=200, max_keepalive_connections=20, keepalive_expiry=50)
        # httpx reads these variables here. Its own messages may quote a proxy's password.
        try:
            if self._transport:
                return httpx.AsyncClient(transport=self._transport)
            return httpx.AsyncClient(verify=tls_context(), limits=limits)
        except (ImportError, ValueError, httpx.InvalidURL):
            raise Unreachable("HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be used") from None
        except OSError:
            raise Unreachable("SSL_CERT_FILE cannot be read") from None

    async def _send_http(self, request: Http) -> Reply:
        import httpx

        self._client = self._client or self._new_client()
        own_headers = {name.lower(): value for name, value in request.headers.items()}
        try:
            # Built here and not by the client, which would add the cookies of earlier replies.
            outgoing = httpx.Request(
                request.method,
                request.url,
                params=request.params,
                headers=self._headers | own_headers,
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
            raise Unreachable() from None
        except (httpx.InvalidURL, ValueError):
            raise ProviderError(Failure.REFUSED, "it does not make a valid request", billed=False) from None
        except httpx.HTTPError:
            raise ProviderError(Failure.OUTAGE, "the connection broke") from None
        except (BodyTooLarge, zlib.error):
            raise ProviderError(Failure.MALFORMED, "too large or badly compressed") from None
        return Reply(response.status_code, body, dict(response.headers), self._clock())

    async def _call_aws(self, request: AwsCall, timeout: float) -> Reply:
        """An AWS API's answer or refusal, in the shape of an HTTP reply with a JSON body."""
        from botocore import exceptions

        try:
            body = await self._aws.call(
                request.service, request.operation, request.params, timeout=timeout, region=request.region
            )
            status = 200
        except exceptions.ClientError as error:
            fault = error.response["Error"]
            body = {"code": fault.get("Code"), "message": fault.get("Message")}
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        except exceptions.HTTPClientError:
            raise ProviderError(Failure.OUTAGE, "the connection broke") from None
        except exceptions.ParamValidationError:
            raise ProviderError(Failure.REFUSED, "outside the API's limits", billed=False) from None
        except exceptions.ConnectionError:
            raise Unreachable() from None
        except exceptions.BotoCoreError as error:
            # What is left is the client's own set-up: no credentials, an expired sign-in or no Region.
            raise ProviderError(Failure.BAD_KEY, type(error).__name__, billed=False) from None
        return Reply(status, json.dumps(body, default=str).encode(), at=self._clock())

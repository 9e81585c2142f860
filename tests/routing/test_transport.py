import pytest

from searchport.errors import Unreachable
from searchport.providers.exchange import Http
from searchport.routing.transport import Transport
from tests.support.virtual_time import clock

pytestmark = pytest.mark.real_time


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("all_proxy", "socks://me:canary@127.0.0.1:9"),
        ("https_proxy", "http://localhost:canary"),
        ("SSL_CERT_FILE", "/canary"),
    ],
)
async def test_an_unusable_proxy_or_certificate_setting_is_named_and_costs_nothing(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    monkeypatch.delenv("no_proxy", raising=False)
    with pytest.raises(Unreachable, match=name.upper()) as caught:
        await Transport(None, clock).send(Http("GET", "http://127.0.0.1:9/"), timeout=1)
    assert caught.value.billed is False and "canary" not in str(caught.value)

import pytest

from tests.deploy.ministack import ministack
from tests.support.loopback import upstream
from tests.support.web import article

TIDES = "The pull of the moon on the oceans causes the tides, which rise twice a day on most coasts."


@pytest.fixture(scope="module")
def providers():
    """Every provider and page. A search finds one page, which is here too."""
    with upstream() as server:
        other_requests = server.answers["serper"]

        def serper(request):
            if request.path != "/search":
                return other_requests(request)
            return {"organic": [{"title": "Tides", "link": f"{server.url}/pages/tides", "snippet": "On the sea."}]}

        server.answers["serper"] = serper
        server.answers["pages"] = lambda request: article("Tides", TIDES)
        yield server


@pytest.fixture(scope="module")
def account(providers, tmp_path_factory):
    with ministack(tmp_path_factory.mktemp("ministack"), providers.variables()) as account:
        yield account

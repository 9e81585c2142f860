import pytest

from tests.research.world import FACT, MODEL, model, results
from tests.support.web import article


@pytest.fixture(autouse=True)
def world(web):
    web.on("serper.test/search", results)
    web.on("pages", article("Tides", FACT))
    web.on(MODEL, model())

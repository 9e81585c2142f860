import pytest

from searchport.errors import BadInput
from searchport.settings import Settings


def test_values_as_people_type_them_read_as_clean_ones():
    clean = {"SERPER_API_KEY": "k", "SEARCH_PROVIDER_ORDER": "tavily,serper", "SEARCH_HEDGE": "false"}
    typed = {"SERPER_API_KEY": ' "k"\r\n', "SEARCH_PROVIDER_ORDER": "Tavily, Serper,", "SEARCH_HEDGE": "OFF"}
    assert Settings.read(typed | {"SEARCH_DAILY_USD": "", "TAVILY_API_KEY": " "}) == Settings.read(clean)


@pytest.mark.parametrize(
    ("name", "typed", "clean"),
    [
        ("SEARCH_DAILY_USD", "$2.50", "2.5"),
        ("SEARCH_PRICES", '{"serper": 0.0005, "tavily": 0.004}', "serper=0.0005,tavily=0.004"),
        ("SEARCH_RATE_LIMITS", "{'brave':1}", "brave=1"),
    ],
)
def test_an_amount_may_have_its_dollar_sign_and_pairs_may_be_json(name, typed, clean):
    assert Settings.read({name: typed}) == Settings.read({name: clean})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SEARCH_DAILY_USD", "lots"),
        ("SEARCH_DAILY_USD", "nan"),
        ("SERPER_RETRIES", "-1"),
        ("SEARCH_RATE_LIMITS", "brave"),
        ("SEARCH_RATE_LIMITS", "bravo=1"),
        ("SEARCH_PRICES", "serpent=1"),
        ("SEARCH_PROVIDER_ORDER", "serper,altavista"),
        ("SEARCH_DISABLED_ENGINES", "bingo"),
        ("SEARCH_ALLOWED_ORIGINS", "*"),
        ("SEARCH_PRIVATE_HOSTS", "wiki!"),
        ("SEARXNG_BASE_URL", "ftp://x"),
        ("SERPER_API_KEY", "secret with\nbreak"),
    ],
)
async def test_a_bad_value_stops_start_up_with_its_name_and_not_its_secret(start, name, value):
    with pytest.raises(BadInput, match=name) as caught:
        await start(**{name: value}).runtime.services()
    assert "secret" not in str(caught.value)


def test_settings_do_not_print_their_keys():
    assert "s3cret" not in repr(Settings.read({"SERPER_API_KEY": "s3cret", "SERPER_MCP_AUTH_TOKEN": "s3cret"}))


def test_a_range_of_private_addresses_is_refused_and_not_read_as_its_first():
    with pytest.raises(BadInput, match="SEARCH_PRIVATE_HOSTS: a range"):
        Settings.read({"SEARCH_PRIVATE_HOSTS": "wiki.example, 10.0.0.0/8"})

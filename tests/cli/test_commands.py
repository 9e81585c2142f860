import json
import subprocess
import sys

import pytest

from searchport.api.variables import config_file
from searchport.cli.main import COMMANDS
from searchport.cli.output import styled
from tests.support.web import article, goto, serper_reply


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_explains_itself(searchport, command):
    assert command in searchport("--help").stdout
    assert len(searchport(command, "--help").stdout.splitlines()) > 4


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from searchport.cli.main import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "httpx", "asyncio", "mcp"} & set(loaded)


def test_a_cached_search_loads_nothing_that_sends_reads_pages_or_runs_jobs(searchport):
    searchport("search", "tides")
    script = (
        "import sys; from searchport.cli.main import main; "
        "main(['search', 'tides'], standalone_mode=False); print(*sys.modules)"
    )
    words = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "cached," in words
    assert not {"httpx", "searchport.pages.service", "searchport.jobs.step", "searchport.api.scrape"} & set(words)


def test_search_prints_plain_results_in_a_pipe_and_refine_finds_them_again(searchport, providers):
    result = searchport("search", "ocean", "tides", "--limit", 2, "--compact", "--country", "uk")
    assert (
        result.stdout.startswith("1. Result 0 on ocean tides\nhttps://site0.example/") and "\x1b" not in result.stdout
    )
    assert "3. " not in result.stdout and result.stderr == "" and providers.received[0].body["gl"] == "gb"
    refined = searchport("refine", result.stdout.split()[-1], "--domain", "site7.example", "--format", "json")
    assert [each["title"] for each in json.loads(refined.stdout)["results"]] == ["Result 7 on ocean tides"]


def test_a_word_with_a_dash_is_part_of_the_query(searchport, providers):
    searchport("search", "jaguar", "-tennis", "-news", "-n3")
    assert providers.received[0].body["q"] == "jaguar -tennis -news"


def test_bad_input_and_failures_go_to_stderr_with_their_own_exit_codes(searchport, providers, monkeypatch):
    assert "query" in searchport("search", status=2).stderr
    providers.answers["serper"] = lambda request: (403, {})
    failed = searchport("search", "x", status=1)
    assert failed.stdout == "" and "SERPER_API_KEY" in failed.stderr
    monkeypatch.setenv("SERPER_RETRIES", "some")
    assert "SERPER_RETRIES" in searchport("search", "x", status=2).stderr


def test_settings_come_from_the_config_folder_and_env_file_but_not_the_working_folder(
    searchport, providers, tmp_path, monkeypatch
):
    def key_used(*arguments):
        searchport(*arguments, "--force-refresh")
        return providers.received[-1].headers["x-api-key"]

    monkeypatch.delenv("SERPER_API_KEY")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfexport SERPER_API_KEY = "named" # mine\r\n')
    config_file().parent.mkdir(parents=True)
    config_file().write_text("SERPER_API_KEY=config")
    assert key_used("search", "x") == "config"
    assert key_used("--env-file", ".env", "search", "x") == key_used("search", "x", "--env-file", ".env") == "named"


def test_scrape_rag_and_the_cache_commands(searchport, providers):
    url = f"{providers.url}/pages/a"
    key = searchport("keys", "create", "agent").stdout
    answer = searchport("scrape", url, "-q", "tides").stdout
    assert "moon" in answer and {"<untrusted-page>", "</untrusted-page>"} <= set(answer.splitlines())
    assert json.loads(searchport("rag", "tides").stdout)["total_chunks"] == 10
    assert "moon" in searchport("cache", "show", url).stdout
    assert [row["items"] for row in json.loads(searchport("cache", "stats", "--format", "json").stdout)] == [1, 1, 0, 0]
    searchport("cache", "clear")
    assert "not in the cache" in searchport("cache", "show", url, status=1).stderr
    assert key and "agent" in searchport("keys", "list").stdout and "0.001" in searchport("usage").stdout


def test_keys_print_only_the_key_and_name_their_store(searchport):
    created = searchport("keys", "create", "my agent", "--daily-usd", "$2.50")
    assert created.stdout.startswith("sp_") and len(created.stdout.split()) == 1 and "SQLite at" in created.stderr
    searchport("keys", "cap", "my agent", "--daily-usd", 3)
    searchport("keys", "revoke", "my agent")
    (row,) = json.loads(searchport("keys", "list", "--format", "json").stdout)
    assert row["daily_usd"] == 3 and row["revoked"]
    assert "no working key" in searchport("keys", "revoke", "my agent", status=2).stderr
    assert "--daily-usd" in searchport("keys", "create", "b", "--daily-usd", "nan", status=2).stderr


def test_usage_status_and_providers_report(searchport):
    searchport("search", "x")
    (row,) = json.loads(searchport("usage", "--format", "json").stdout)
    assert (row["key"], row["provider"], row["usd"]) == ("owner", "serper", 0.001)
    assert "$0.001 of $25.00" in searchport("status").stdout
    table = searchport("providers", "--status").stdout
    assert "2,500 credits" in table and "TAVILY_API_KEY" in table


def test_research_shows_progress_waits_and_writes_its_report(searchport, providers, tmp_path):
    def slow_search(request):
        providers.closing.wait(0.6)
        return {"organic": [{"title": "T", "link": f"{providers.url}/pages/tides"}]}

    assert "--output" in searchport("research", "tides", "-o", tmp_path / "none" / "r.md", status=2).stderr
    providers.answers["serper"] = slow_search
    result = searchport("research", "tides", "--depth", "basic", "-o", tmp_path / "r.md")
    assert result.stdout == "" and "…\n" in result.stderr
    assert {"## Sources", "## Evidence"} <= set((tmp_path / "r.md").read_text().splitlines())
    assert "moon" in searchport("research", "tides", "--depth", "basic").stdout


def test_resolve_takes_links_or_a_search_id_and_waits_to_the_end(searchport, providers):
    waits = [{"retryAfter": 1}]

    def serper(request):
        if request.path == "/search":
            return {"organic": [{"title": "T", "link": goto("b")}]}
        return request.body | waits.pop() if waits else serper_reply(request.path, request.body)

    providers.answers["serper"] = serper
    result = searchport("resolve", goto("a"))
    assert result.stdout.startswith("1. https://a.example/page") and "asking again" in result.stderr
    assert "https://b.example/page" in searchport("resolve", searchport("search", "x").stdout.split()[-1]).stdout


def test_a_program_or_a_file_gets_the_whole_page(searchport, providers, tmp_path):
    providers.answers["pages"] = lambda request: article(request.path, *(f"Paragraph {n}. " * 50 for n in range(800)))
    one, two = (f"{providers.url}/pages/{name}" for name in ("one", "two"))
    assert "Paragraph 799." in searchport("scrape", one).stdout
    searchport("scrape", one, "-o", tmp_path / "one.md")
    saved = (tmp_path / "one.md").read_text()
    assert saved.startswith("# /one") and saved.rstrip().endswith("Paragraph 799.")
    failed = searchport("scrape", one, two, f"{providers.url}/none", "-o", tmp_path / "all.md", status=1)
    assert (tmp_path / "all.md").read_text().count("Paragraph 799.") == 100 and "HTTP 404" in failed.stderr


def test_rag_prints_every_chunk(searchport, providers):
    providers.answers["serper"] = lambda request: {"organic": [{"title": "T", "link": f"{providers.url}/pages/long"}]}
    providers.answers["pages"] = lambda request: article("Long", *(f"Paragraph {n}. " * 50 for n in range(800)))
    reply = json.loads(searchport("rag", "tides", "--read", 1).stdout)
    assert reply["next_offset"] is None and "Paragraph 799." in reply["chunks"][-1]["text"]


@pytest.mark.parametrize("form", ["text", "json"])
def test_scrape_fails_if_one_of_several_pages_is_not_read(searchport, providers, form):
    providers.answers["pages"] = lambda request: article("A page", "Not read: is only what this page says.")
    pages = [f"{providers.url}/pages/a", f"{providers.url}/pages/b"]
    assert "A page" in searchport("scrape", *pages, "--format", form, status=0).stdout
    assert "A page" in searchport("scrape", *pages, f"{providers.url}/gone", "--format", form, status=1).stdout


def test_a_terminal_gets_prose_wrapped_between_words_and_code_as_it_is():
    words = "alpha beta gamma delta"
    reply = f"<untrusted-page>\n  {words}\n```\n{words}\n```\n</untrusted-page>"
    assert list(styled(reply, 14))[1:-1] == ["  alpha beta\n  gamma delta", "```", words, "```"]


@pytest.mark.parametrize("words", [("lookup", "tides"), ("research", "tides"), ("scrape",)])
@pytest.mark.parametrize("path", ["/pages/a", ""])
def test_a_page_given_as_the_endpoint_is_not_sent_the_key(searchport, providers, monkeypatch, words, path):
    monkeypatch.setenv("SERPER_MCP_AUTH_TOKEN", "a-key-for-my-own-stack")
    assert "--urls" in searchport(*words, "--url", providers.url + path, status=2).stderr
    assert not any("x-api-key" in request.headers for request in providers.received)


@pytest.mark.parametrize("path", ["/prod", "/prod/", "/prod/mcp"])
def test_an_endpoint_may_be_under_a_path(searchport, providers, path):
    def answer(request):
        if request.path == "/health":
            return {"status": "ok", "auth_required": True}
        return 200, f"{request.path} for {request.headers['x-api-key']}", {"x-content-type-options": "nosniff"}

    providers.answers["prod"] = answer
    assert (
        "/v1/lookup for k3y" in searchport("lookup", "x", "--url", providers.url + path, "--auth-token", "k3y").stdout
    )


@pytest.mark.parametrize(("name", "value"), [("SSL_CERT_FILE", "/no/such.pem"), ("ALL_PROXY", "gopher://127.0.0.1:9")])
def test_an_endpoint_call_names_an_unusable_network_variable(searchport, providers, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert "SSL_CERT_FILE and the proxy" in searchport("status", "--url", providers.url, status=1).stderr

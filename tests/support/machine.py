"""Fixtures for a machine whose every provider is on loopback, and for running the CLI on it."""

import os

import pytest
from click.testing import CliRunner

from searchport.cli.main import main
from tests.support.loopback import upstream


@pytest.fixture
def providers():
    with upstream() as server:
        yield server


@pytest.fixture
def environment(providers, tmp_path, monkeypatch):
    """A machine with a Serper key, its own folders, and every provider on loopback."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_TOKEN", "_BASE_URL")) or name.startswith(("SEARCH_", "SERPER_")):
            monkeypatch.delenv(name)
    folders = {"SEARCH_DATA_DIR": tmp_path / "data", "XDG_CONFIG_HOME": tmp_path / "config", "HOME": tmp_path}
    for name, value in (providers.variables() | folders | {"SERPER_API_KEY": "k"}).items():
        monkeypatch.setenv(name, str(value))
    return os.environ


@pytest.fixture
def searchport(environment):
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run

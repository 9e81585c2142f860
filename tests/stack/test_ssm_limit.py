"""The most that `config set` and `setup` save to a stack's SSM, which counts bytes and not characters."""

from unittest.mock import MagicMock

import pytest

from searchport.cli.stacks import Stack
from searchport.errors import BadInput


@pytest.mark.parametrize("value", ["a" * 4096, "é" * 2048], ids=["one-byte", "two-byte"])
def test_a_setting_in_ssm_may_have_4096_bytes(value, monkeypatch):
    ssm = MagicMock()
    monkeypatch.setattr(Stack, "client", lambda stack, service: ssm)
    stack = Stack("tides", None, {"SecretsPath": "/tides/"})
    stack.put_secret("SEARCH_OIDC_ALLOWED", value)
    for longer in (value + "a", value * 10):
        with pytest.raises(BadInput, match="4,096 bytes"):
            stack.put_secret("SEARCH_OIDC_ALLOWED", longer)
    assert [call.kwargs["Value"] for call in ssm.put_parameter.call_args_list] == [value]

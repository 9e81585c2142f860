"""The most that `config set` saves to a stack's SSM, which counts bytes and not characters."""

from unittest.mock import MagicMock

import pytest

from searchport.cli.config_places import SsmPath
from searchport.errors import BadInput


@pytest.mark.parametrize("value", ["a" * 4096, "é" * 2048], ids=["one-byte", "two-byte"])
def test_a_setting_in_ssm_may_have_4096_bytes(value):
    stack = MagicMock()
    place = SsmPath(stack)
    place.save("SEARCH_OIDC_ALLOWED", value)
    for longer in (value + "a", value * 10):
        with pytest.raises(BadInput, match="4,096 bytes"):
            place.save("SEARCH_OIDC_ALLOWED", longer)
    stack.put_secret.assert_called_once_with("SEARCH_OIDC_ALLOWED", value)

"""Goes once its callers have moved to `api.client`."""

from searchport.api.client import Searchport as Runtime
from searchport.api.resources import log_call
from searchport.api.variables import EMPTY_REFRESH_SECONDS as NO_SECRETS_SECONDS
from searchport.api.variables import REFRESH_SECONDS as SECRETS_SECONDS

__all__ = ["NO_SECRETS_SECONDS", "SECRETS_SECONDS", "Runtime", "log_call"]

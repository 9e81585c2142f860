"""What the providers inside AWS share. They sign with IAM credentials, and a setting turns each one on."""

import logging

from searchport.errors import ProviderError
from searchport.providers.base import Provider
from searchport.providers.exchange import Reply
from searchport.providers.fields import line

log = logging.getLogger(__name__)


class AwsProvider(Provider):
    """A provider that is called through botocore."""

    @property
    def turned_on(self) -> bool:
        """Whether its `switch` is set. That is a field of the settings, unless a subclass reads it otherwise."""
        return bool(getattr(self.settings, self.switch().lower()))

    @property
    def configured(self) -> bool:
        # `sam local` passes in the user's real credentials, and promises to make no AWS call.
        return self.turned_on and not self.settings.aws_sam_local

    def failure(self, reply: Reply) -> ProviderError:
        # AWS says exactly what is wrong, but names the account and the role, so only the owner may read it.
        # After a signature error it goes on to quote the signed request, session token and all.
        message = reply.says("message").partition("\n")[0]
        log.warning("AWS refused %s with %s: %s", self.name, line(reply.says("code")) or reply.status, line(message))
        return super().failure(reply)


def message_of(reply: Reply) -> str:
    """AWS's own words for an error, in lower case."""
    return reply.says("message").lower()

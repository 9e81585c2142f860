"""From the bytes of a response to a `Document`, one module a format."""

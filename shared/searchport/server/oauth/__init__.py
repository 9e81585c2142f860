"""The built-in OAuth server."""

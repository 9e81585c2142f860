"""`searchport connect`, and a recipe for each MCP client. docs/clients.md is generated from the same recipes."""

from searchport.cli.clients.command import connect

__all__ = ["connect"]

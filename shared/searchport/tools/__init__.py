"""The tools as MCP, REST and the CLI offer them: each one's description, and how its result reads as a reply."""

"""Synergy as an MCP server: the members' tools, audits and runs, within some folders."""

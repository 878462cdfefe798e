//! Lends the sandboxed tools to other agents, as an MCP server.

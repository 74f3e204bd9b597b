/** Who gets an MCP server's tools, and which. An entry of `data/mcp.json` takes the same keys. */
export interface McpOptions {
  /** `private`, the default, is superusers in their direct messages and the terminal. `superusers` adds groups. */
  access?: 'private' | 'superusers' | 'everyone'
  /** Globs. Unless set, all tools are allowed. */
  allowedTools?: string[]
  /** Globs. They win over `allowedTools`. */
  blockedTools?: string[]
  /** Of the tools that pass the globs, the first this many are offered. 64 unless set. */
  maxTools?: number
  /** Whether pictures in a result go to the chat. True unless set. */
  sendPictures?: boolean
  /** Replaces `TOOL_TIMEOUT_SECONDS` for this server's tools. */
  timeoutSeconds?: number
  /** The server's line in the index of folded tools. Unless set, it is made of the tools' names. */
  description?: string
}

/** An `McpServer` or a `Server` of `@modelcontextprotocol/sdk`, not yet connected. */
export interface InProcessServer {
  connect(transport: never): Promise<void>
}

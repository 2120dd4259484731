/** The OAuth clients whose id is the address of a metadata document. No other client's document is ever fetched. */
export const KNOWN_CLIENT_IDS: readonly string[] = [
  "https://claude.ai/oauth/mcp-oauth-client-metadata",
  "https://claude.ai/oauth/claude-code-client-metadata",
  "https://chatgpt.com/oauth/client.json",
  "https://vscode.dev/oauth/client-metadata.json",
];

/** Each `host:port` that serves one of those documents. */
export const KNOWN_CLIENT_HOSTS: string[] = [...new Set(KNOWN_CLIENT_IDS.map((id) => `${new URL(id).host}:443`))];

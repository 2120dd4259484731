export type Environment = Record<string, string>;

/** Stands for a token, which `setup` never prints. */
export const PLACEHOLDER = "PASTE_TOKEN_HERE";

interface Client {
  render(command: string[], env: Environment): string;
  advice: string;
  asksForTokens?: true;
}

const json = (value: unknown): string => JSON.stringify(value, null, 2);

const nameFor = (env: Environment): string => env.TRILIUM_URL ? "trilium" : "silverbullet";

function mcpServers([command, ...args]: string[], env: Environment): string {
  return json({ mcpServers: { [nameFor(env)]: { command, args, env } } });
}

export function shellWord(word: string): string {
  if (/^[\w/.:=+@-]+$/.test(word)) return word;
  return Deno.build.os === "windows" ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
}

export const CLIENTS: Record<string, Client> = {
  "claude-code": {
    render: (command, env) =>
      [
        `claude mcp add ${nameFor(env)} --scope user`,
        ...Object.entries(env).map(([name, value]) => `-e ${shellWord(`${name}=${value}`)}`),
        `-- ${command.map(shellWord).join(" ")}`,
      ].join(Deno.build.os === "windows" ? " " : " \\\n  "),
    advice: "Run this command in a terminal.",
  },
  "claude-desktop": {
    render: mcpServers,
    advice: "Add this to claude_desktop_config.json (Settings > Developer > Edit Config), then restart Claude.",
  },
  "cursor": { render: mcpServers, advice: "Add this to ~/.cursor/mcp.json." },
  "vscode": {
    render([command, ...args], env): string {
      const asked = Object.keys(env).filter((name) => env[name] === PLACEHOLDER);
      const references = Object.fromEntries(asked.map((name) => [name, `\${input:${name}}`]));
      return json({
        inputs: asked.map((id) => ({ type: "promptString", id, description: id, password: true })),
        servers: { [nameFor(env)]: { type: "stdio", command, args, env: { ...env, ...references } } },
      });
    },
    advice: 'Add this to mcp.json (the command "MCP: Open User Configuration"). VS Code asks for the token itself.',
    asksForTokens: true,
  },
  "codex": {
    // JSON strings and arrays of strings are also valid TOML.
    render: ([command, ...args], env) =>
      [
        `[mcp_servers.${nameFor(env)}]`,
        `command = ${json(command)}`,
        `args = ${json(args)}`,
        "",
        `[mcp_servers.${nameFor(env)}.env]`,
        ...Object.entries(env).map(([name, value]) => `${name} = ${json(value)}`),
      ].join("\n"),
    advice: "Add this to ~/.codex/config.toml.",
  },
};

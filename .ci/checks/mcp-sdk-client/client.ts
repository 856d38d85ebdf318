// Calls each tool in a repository where src/login.ts has just become src/session.ts.
// The SDK checks every answer against the schema that its tool lists.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport, type StdioServerParameters } from "@modelcontextprotocol/sdk/client/stdio.js";

type Fields = Record<string, unknown>;

const definition: StdioServerParameters = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8")).mcpServers.trueup;
const client = new Client({ name: "check", version: "1" });
await client.connect(new StdioClientTransport(definition));

async function answer(name: string, fields: Fields): Promise<Fields> {
  const result = await client.callTool({ name, arguments: fields });
  assert.ok(!result.isError, JSON.stringify(result.content));
  return result.structuredContent as Fields;
}

function first(list: unknown): Fields | undefined {
  return (list as Fields[])[0];
}

function doc(): string {
  return readFileSync("AGENTS.md", "utf8");
}

const { tools } = await client.listTools();
assert.deepEqual(
  tools.filter((tool) => tool.outputSchema).map((tool) => tool.name),
  ["check", "refs", "why", "fix"],
);

const [checked, cited, explained] = await Promise.all([
  answer("check", {}),
  answer("refs", { since: "HEAD" }),
  answer("why", { path: "AGENTS.md" }),
]);
assert.equal(first(checked.findings)?.rule, "docs/dead-path");
assert.equal(first(cited.passages)?.text, "Login lives in `src/login.ts`.");
assert.equal(first(explained.references)?.status, "reported");

assert.equal((await client.callTool({ name: "check", arguments: { trust: true } })).isError, true);
await assert.rejects(client.callTool({ name: "trust" }), /there is no tool/);

assert.match(String((await answer("fix", {})).diff), /\+Login lives in `src\/session\.ts`/);
assert.match(doc(), /login\.ts/);
assert.equal((await answer("fix", { apply: true })).applied, true);
assert.match(doc(), /session\.ts/);
assert.equal((await answer("check", {})).passed, true);
await client.close();

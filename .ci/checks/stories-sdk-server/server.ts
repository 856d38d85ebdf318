// A small knowledge base on the official MCP SDK. Its records are in the JSON file that DATABASE_URL names.
import { readFileSync, writeFileSync } from "node:fs";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

interface Story {
  storyId: string;
  title: string;
  state: string | null;
  storyDir: string | null;
}

interface Worktree {
  id: string;
  storyId: string;
  branchName: string;
  status: string;
}

interface Database {
  stories: Story[];
  artifacts: { story_id: string; artifact_type: string }[];
  worktrees: Worktree[];
}

const file: string = process.env.DATABASE_URL ?? "";
const database: Database = JSON.parse(readFileSync(file, "utf8"));

function reply(value: unknown): CallToolResult {
  writeFileSync(file, JSON.stringify(database));
  return { content: [{ type: "text", text: JSON.stringify(value) }] };
}

function find(id: string): Story | undefined {
  return database.stories.find((story) => story.storyId === id);
}

const storyId = z.string().min(1);
const state = z.enum(["backlog", "ready", "in_progress", "needs_code_review", "failed_qa", "in_qa", "completed"]);
const offset = z.number().int().min(0).default(0);
const limit = (most: number, usual: number): z.ZodDefault<z.ZodNumber> => z.number().int().min(1).max(most).default(usual);

const server = new McpServer({ name: "knowledge-base", version: "1.0.0" });

server.registerTool("kb_list_stories", { inputSchema: { limit: limit(100, 20), offset } }, (page) =>
  reply({ stories: database.stories.slice(page.offset, page.offset + page.limit), total: database.stories.length }),
);

server.registerTool("kb_get_story", { inputSchema: { story_id: storyId } }, (input) =>
  reply({ story: find(input.story_id) ?? null }),
);

// It answers "updated" whatever it is sent, since the schema strips what it does not name.
server.registerTool("kb_update_story", { inputSchema: { story_id: storyId } }, (input) =>
  reply({ story: find(input.story_id) ?? null, updated: true }),
);

server.registerTool("kb_update_story_status", { inputSchema: { story_id: storyId, state: state.nullish() } }, (input) => {
  const story = find(input.story_id);
  if (story === undefined || story.state === "failed_qa") {
    return reply({ story: story ?? null, updated: false, message: "that state is final" });
  }
  story.state = input.state ?? story.state;
  return reply({ story, updated: true });
});

server.registerTool(
  "kb_create_story",
  {
    inputSchema: { story_id: storyId, title: z.string().optional(), state: state.optional(), story_dir: z.string().optional() },
  },
  (input) => {
    const known = find(input.story_id);
    const story: Story = known ?? { storyId: input.story_id, title: input.title ?? "", state: null, storyDir: null };
    story.state = input.state ?? story.state;
    story.storyDir = input.story_dir ?? story.storyDir;
    if (known === undefined) {
      database.stories.unshift(story);
    }
    return reply({ story, created: known === undefined });
  },
);

server.registerTool("kb_list_artifacts", { inputSchema: { story_id: storyId, limit: limit(100, 50) } }, (input) =>
  reply({ artifacts: database.artifacts.filter((artifact) => artifact.story_id === input.story_id) }),
);

server.registerTool("worktree_list_active", { inputSchema: { limit: limit(1000, 50), offset } }, (page) =>
  reply(database.worktrees.filter((record) => record.status === "active").slice(page.offset, page.offset + page.limit)),
);

server.registerTool(
  "worktree_mark_complete",
  { inputSchema: { worktreeId: z.string(), status: z.enum(["merged", "abandoned"]) } },
  (input) => {
    const record = database.worktrees.find(({ id }) => id === input.worktreeId);
    if (record === undefined) {
      return reply(null);
    }
    record.status = input.status;
    return reply({ success: true });
  },
);

await server.connect(new StdioServerTransport());
console.error("listening on standard input");

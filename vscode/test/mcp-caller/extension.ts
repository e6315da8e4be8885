/** Takes a model's place: makes the tool call in the file MCP_CALL_FILE through VS Code, and writes the reply beside it. */

import { readFileSync, renameSync, writeFileSync } from "node:fs";

import * as vscode from "vscode";

export function activate(): void {
  vscode.commands.registerCommand("mcpCaller.call", async () => {
    const file = String(process.env.MCP_CALL_FILE);
    const { tool, input } = JSON.parse(readFileSync(file, "utf8")) as { tool: string; input: object };
    writeFileSync(file, await call(tool, input).catch((error: unknown) => JSON.stringify({ failure: String(error) })));
    renameSync(file, `${file}.reply`);
  });
}

async function call(tool: string, input: object): Promise<string> {
  // VS Code prefixes a tool's name with its server's, and announces no change to the list.
  const find = (): string | undefined => vscode.lm.tools.find(({ name }) => name.endsWith(tool))?.name;
  while (!find()) await new Promise((resolve) => setTimeout(resolve, 100));
  const { content } = await vscode.lm.invokeTool(String(find()), { input, toolInvocationToken: undefined });
  return content.find((part) => part instanceof vscode.LanguageModelTextPart)?.value ?? "{}";
}

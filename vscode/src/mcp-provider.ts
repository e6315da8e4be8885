/** Offers `eve-iac mcp`, for the workspace's labs, to VS Code's AI agents. */

import { createHash } from "node:crypto";

import { type Lab, packLab } from "eveiac";
import * as vscode from "vscode";

import { findBinary } from "./binary.js";
import type { Connections } from "./connections.js";
import { problemOf } from "./problems.js";
import { SECTION } from "./settings.js";
import type { WorkspaceLabs } from "./workspace-labs.js";

type Definition = vscode.McpStdioServerDefinition;

export class McpProvider implements vscode.McpServerDefinitionProvider<Definition>, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeMcpServerDefinitions = this.#changed.event;
  readonly #labs: WorkspaceLabs;
  readonly #connections: Connections;
  readonly #resources: vscode.Disposable;
  /** Counted and not hashed, as the connection holds the token. */
  #connectionChanges = 0;
  #lastConnection = "";

  constructor(labs: WorkspaceLabs, connections: Connections) {
    this.#labs = labs;
    this.#connections = connections;
    this.#resources = vscode.Disposable.from(
      this.#changed,
      labs.onDidChange(() => this.#changed.fire()),
      connections.onDidChange(() => this.#changed.fire()),
      vscode.lm.registerMcpServerDefinitionProvider("eve-iac.mcp", this),
    );
  }

  /** VS Code stores these on disk, so the token is added only at the start. */
  async provideMcpServerDefinitions(): Promise<Definition[]> {
    const labs = (await this.#labs.directories()).flatMap(packIfReadable);
    if (labs.length === 0) return [];
    await this.#noteConnection();
    const args = ["mcp", ...labs.map((lab) => lab.directory)];
    return [new vscode.McpStdioServerDefinition("eve-iac", "eve-iac", args, {}, this.#version(labs))];
  }

  async resolveMcpServerDefinition({ label, args, version }: Definition): Promise<Definition> {
    try {
      const { agent, token, caFile } = await this.#connections.current();
      // Null removes a variable, so the server reaches the agent that the consoles use, and no other.
      const env = {
        EVE_IAC_AGENT: agent || null,
        EVE_IAC_TOKEN: token || null,
        EVE_IAC_CA_FILE: caFile || null,
        XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? null,
      };
      return new vscode.McpStdioServerDefinition(label, findBinary(), args, env, version);
    } catch (error) {
      throw new Error(problemOf(error).message, { cause: error });
    }
  }

  dispose(): void {
    this.#resources.dispose();
  }

  async #noteConnection(): Promise<void> {
    const binary = vscode.workspace.getConfiguration(SECTION).get("binary");
    const connection = JSON.stringify([await this.#connections.current().catch(() => null), binary]);
    if (connection !== this.#lastConnection) this.#connectionChanges++;
    this.#lastConnection = connection;
  }

  /** The server reads its labs and its connection once. A new version makes VS Code replace it. */
  #version(labs: Lab[]): string {
    const hash = createHash("sha256").update(String(this.#connectionChanges));
    for (const lab of labs) hash.update(lab.directory).update(lab.topology).update(lab.manifest);
    return hash.digest("hex").slice(0, 16);
  }
}

/** One unreadable lab would keep the server from starting for any. The Labs view says what is wrong with it. */
function packIfReadable(directory: string): Lab[] {
  try {
    return [packLab(directory).lab];
  } catch {
    return [];
  }
}

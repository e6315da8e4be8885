/** Asks the agent what state the workspace's labs are in. It dials no console. */

import { basename } from "node:path";

import { type Client, type ConsoleSession, type LabNode, NoAgentError, packLab } from "eveiac";
import * as vscode from "vscode";

import { clientFor, type Connections, ensureAgent } from "./connections.js";
import type { WorkspaceLabs } from "./workspace-labs.js";

export interface LabState {
  directory: string;
  name: string;
  nodes: LabNode[];
  sessions: ConsoleSession[];
  /** Why it has no nodes. */
  error?: unknown;
}

export class LabMonitor implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  /** The labs or the connection have changed. The agent does not announce changes of state. */
  readonly onDidChange = this.#changed.event;
  readonly #labs: WorkspaceLabs;
  readonly #connections: Connections;
  readonly #resources: vscode.Disposable;
  #client: Promise<Client> | undefined;
  /** Set once an agent has been looked for, so that one that the user stops is not started again behind their back. */
  #startAttempt: Promise<void> | undefined;

  constructor(labs: WorkspaceLabs, connections: Connections) {
    this.#labs = labs;
    this.#connections = connections;
    this.#resources = vscode.Disposable.from(
      this.#changed,
      labs.onDidChange(() => this.#changed.fire()),
      connections.onDidChange(() => {
        this.#disconnect();
        this.#changed.fire();
      }),
    );
  }

  /** Lets the next reading start the user's own agent. */
  allowStart(): void {
    this.#startAttempt = undefined;
  }

  /** Fails if the agent cannot be used at all; one lab's failure stays on that lab. */
  async read(): Promise<LabState[]> {
    const directories = await this.#labs.directories();
    if (directories.length === 0) return [];
    const client = await (this.#client ??= this.#connections.current().then(clientFor));
    try {
      await client.getAgentStatus();
    } catch (error) {
      if (!(error instanceof NoAgentError)) throw error;
      await (this.#startAttempt ??= this.#connections.current().then(ensureAgent));
      await client.getAgentStatus();
    }
    this.#startAttempt = Promise.resolve();
    return Promise.all(directories.map((directory) => readLab(client, directory)));
  }

  dispose(): void {
    this.#resources.dispose();
    this.#disconnect();
  }

  #disconnect(): void {
    // A reading has already reported the failure of a client that could not be made.
    this.#client?.then((client) => client.close()).catch(() => undefined);
    this.#client = undefined;
    this.allowStart();
  }
}

async function readLab(client: Client, directory: string): Promise<LabState> {
  try {
    const packed = packLab(directory);
    const { lab_name, nodes } = await client.listNodes(packed);
    const isUsed = nodes.some((node) => node.sessions > 0);
    const sessions = isUsed ? (await client.listConsoleSessions(packed)).sessions : [];
    return { directory, name: lab_name, nodes, sessions };
  } catch (error) {
    return { directory, name: basename(directory), nodes: [], sessions: [], error };
  }
}

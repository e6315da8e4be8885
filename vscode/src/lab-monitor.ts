/** Asks the agent what state the workspace's labs are in. It dials no console. */

import { basename } from "node:path";

import { type CallOptions, type Client, type ConsoleSession, type LabNode, NoAgentError, packLab } from "eveiac";
import * as vscode from "vscode";

import { clientFor, type Connections, ensureAgent } from "./connections.js";
import type { DialFailures } from "./dial-failures.js";
import { placeOf } from "./lab-places.js";
import { checkAnswers, unlessSilent } from "./pulse.js";
import type { WorkspaceLabs } from "./workspace-labs.js";

export interface NodeState extends LabNode {
  /** Why this window could not reach its console. */
  failure?: string;
}

export interface LabState {
  directory: string;
  name: string;
  /** What tells it from the workspace's other labs. */
  place: string;
  nodes: NodeState[];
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
  readonly #failures: DialFailures;
  readonly #resources: vscode.Disposable;
  #client: Promise<Client> | undefined;
  /** Set once an agent has been looked for, so that one that the user stops is not started again behind their back. */
  #startAttempt: Promise<void> | undefined;

  constructor(labs: WorkspaceLabs, connections: Connections, failures: DialFailures) {
    this.#labs = labs;
    this.#connections = connections;
    this.#failures = failures;
    this.#resources = vscode.Disposable.from(
      this.#changed,
      labs.onDidChange(() => this.#changed.fire()),
      connections.onDidChange(() => {
        this.#disconnect();
        failures.clear();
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
      await checkAnswers(client);
    } catch (error) {
      if (!(error instanceof NoAgentError)) throw error;
      await (this.#startAttempt ??= this.#connections.current().then(ensureAgent));
      await checkAnswers(client);
    }
    this.#startAttempt = Promise.resolve();
    const labs = await unlessSilent(client, (options) =>
      Promise.all(directories.map((directory) => readLab(client, directory, options))),
    );
    return labs.map((lab) => ({
      ...lab,
      place: placeOf(lab.directory, directories),
      nodes: lab.nodes.map((node) => ({ ...node, failure: this.#failures.of(lab.directory, node) })),
    }));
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

async function readLab(client: Client, directory: string, options: CallOptions): Promise<Omit<LabState, "place">> {
  try {
    const packed = packLab(directory);
    const { lab_name, nodes } = await client.listNodes(packed, options);
    const isUsed = nodes.some((node) => node.sessions > 0);
    const sessions = isUsed ? (await client.listConsoleSessions(packed, options)).sessions : [];
    return { directory, name: lab_name, nodes, sessions };
  } catch (error) {
    return { directory, name: basename(directory), nodes: [], sessions: [], error };
  }
}

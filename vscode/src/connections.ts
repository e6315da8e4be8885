/** Which agent to call, and with which token. */

import { resolve } from "node:path";

import { Client, NoAgentError } from "eveiac";
import * as vscode from "vscode";

import { findBinary } from "./binary.js";
import { checkAnswers } from "./pulse.js";
import { pathSetting, SECTION, setting, SettingError } from "./settings.js";

/** An empty field means none; with no address, the user's own agent. */
export interface Connection {
  agent: string;
  token: string;
  caFile: string;
}

export class Connections implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;
  readonly #secrets: vscode.SecretStorage;
  readonly #resources: vscode.Disposable;

  constructor(secrets: vscode.SecretStorage) {
    this.#secrets = secrets;
    this.#resources = vscode.Disposable.from(
      this.#changed,
      secrets.onDidChange(() => this.reload()),
      vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration(SECTION) && this.reload()),
    );
  }

  reload(): void {
    this.#changed.fire();
  }

  async current(): Promise<Connection> {
    const inherited = process.env.EVE_IAC_AGENT ?? "";
    const agent = setting("agent") || inherited;
    const fault = addressFault(agent);
    if (fault) throw new SettingError(`the agent's address, in eve-iac.agent or EVE_IAC_AGENT, is not valid. ${fault}`);
    // A token goes only to the address that it was given for.
    const inheritedToken = agent === inherited ? process.env.EVE_IAC_TOKEN : undefined;
    const token = (await this.storedToken(agent)) ?? inheritedToken ?? "";
    const caFile = pathSetting("caFile") || process.env.EVE_IAC_CA_FILE;
    return { agent, token, caFile: caFile ? resolve(caFile) : "" };
  }

  async storedToken(agent: string): Promise<string | undefined> {
    return agent ? this.#secrets.get(tokenKey(agent)) : undefined;
  }

  /** An empty token removes the stored one. */
  async storeToken(agent: string, token: string): Promise<void> {
    await (token ? this.#secrets.store(tokenKey(agent), token) : this.#secrets.delete(tokenKey(agent)));
  }

  dispose(): void {
    this.#resources.dispose();
  }
}

function tokenKey(agent: string): string {
  return `token:${agent.replace(/\/$/, "")}`;
}

/** What to write instead, if the address is wrong. */
export function addressFault(agent: string): string | undefined {
  if (agent.startsWith("unix:") && !agent.startsWith("unix:/")) return "Give the socket's full path: unix:/PATH";
  try {
    // The SDK checks an address without dialling it.
    if (agent) new Client({ agent: agent.replace(/^https:/, "http:"), token: "" }).close();
    return undefined;
  } catch {
    return "Write unix:/PATH (100 bytes at most), http://HOST:PORT or https://HOST:PORT";
  }
}

/** How others see this editor. */
export function ownerName(): string {
  return `${process.env.USER ?? process.env.LOGNAME ?? "someone"} (VS Code)`;
}

/** A client that never starts an agent. The caller closes it. */
export function clientFor(connection: Connection): Client {
  return new Client({ ...connection, owner: ownerName(), startAgent: false });
}

/** Fails unless the agent answers. Only the user's own is started, and only then is the binary needed. */
export async function ensureAgent(connection: Connection): Promise<void> {
  using client = clientFor(connection);
  try {
    await checkAnswers(client);
  } catch (error) {
    if (connection.agent || !(error instanceof NoAgentError)) throw error;
    using starter = new Client({ ...connection, binary: findBinary() });
    await starter.getAgentStatus();
  }
}

/** What the browser test's steps share. */

import { rmSync } from "node:fs";
import { join } from "node:path";

import type { Editor } from "./editor.js";
import { Sandbox } from "./sandbox.js";

export type Steps = Record<string, (editor: Editor) => Promise<void>>;
/** By key, a node's settings or only its console. */
type Nodes = Record<string, string | object>;

interface Session {
  session_id: string;
  node: string;
  mode: string;
  owner: string;
}

export interface ExecReply {
  ok: boolean;
  error?: { code: string };
  output: string;
  session_id: string;
  recovered?: boolean;
}

export const sandbox = new Sandbox();

export async function sessions(lab = "lab"): Promise<Session[]> {
  return (await sandbox.eveIac<{ sessions: Session[] }>(["console", "sessions", lab])).sessions;
}

/** Ends the lab's sessions from outside, as a colleague might. */
export async function closeSessions(lab: string): Promise<void> {
  for (const { session_id } of await sessions(lab)) await sandbox.eveIac(["console", "close", lab, session_id]);
}

/** On the example lab. */
export function exec(node: string, command: string, ...flags: string[]): Promise<ExecReply> {
  return sandbox.eveIac(["console", "exec", "lab", node, command, "--timeout-ms=60000", ...flags]);
}

/** A lab in the project, until it is disposed of. */
export function writeLab(folder: string, nodes: Nodes): Disposable & { write(nodes: Nodes): void } {
  const write = (given: Nodes): void => {
    const entries = Object.entries(given).map(([key, node]) => [
      key,
      typeof node === "string" ? { console: node } : node,
    ]);
    sandbox.write(`campus/${folder}/topology.yml`, JSON.stringify({ nodes: Object.fromEntries(entries) }));
  };
  write(nodes);
  return { write, [Symbol.dispose]: () => rmSync(join(sandbox.project, folder), { recursive: true }) };
}

/** Why consoles could not be reached from this window. The agent forgets a console that never connected. */

import { ErrorCode, EveIacError, type LabNode } from "eveiac";

import { type ConsoleTarget, nodeId, targetOf } from "./console-target.js";

const DIAL_CODES: ErrorCode[] = [ErrorCode.CONNECT_FAILED, ErrorCode.AUTH_REQUIRED, ErrorCode.NODE_STOPPED];

export class DialFailures {
  readonly #byNode = new Map<string, { console: string; message: string }>();

  /** Errors of other kinds are ignored. */
  note(target: ConsoleTarget, error: unknown): void {
    if (!(error instanceof EveIacError && DIAL_CODES.includes(error.code))) return;
    this.#byNode.set(nodeId(target), { console: target.console, message: error.message });
  }

  /** A failure is forgotten once the node is seen connected, or with another console. */
  of(directory: string, node: LabNode): string | undefined {
    const id = nodeId(targetOf(directory, node));
    if (node.connected || node.console !== this.#byNode.get(id)?.console) this.#byNode.delete(id);
    return this.#byNode.get(id)?.message;
  }

  clear(): void {
    this.#byNode.clear();
  }
}

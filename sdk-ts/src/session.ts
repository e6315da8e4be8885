import { NoAgentError } from "./errors.js";
import type { Lab } from "./generated/types.js";

/** What a client and a session both know of a lease. */
export interface Lease {
  readonly lab: Lab;
  readonly node: string;
  /** It changes when a call on the same client finds the lease ended and recovers it. */
  session_id: string;
}

/** A lease on a console, from `Client.session`. Declare it with `await using`, or close it. */
export class Session implements AsyncDisposable {
  readonly #lease: Lease;
  #end: (() => Promise<unknown>) | undefined;

  constructor(lease: Lease, end: () => Promise<unknown>) {
    this.#lease = lease;
    this.#end = end;
  }

  /** The node's key. */
  get node(): string {
    return this.#lease.node;
  }

  /** The current id. It changes when a call on the same client finds the lease ended and recovers it. */
  get session_id(): string {
    return this.#lease.session_id;
  }

  /** The fields that put a request in this session: `{ ...session.payload, command }`. */
  get payload(): { lab: Lab; node: string; session_id: string } {
    return { ...this.#lease };
  }

  /** Ends the lease. It is safe to call again, and when the agent has gone. */
  async close(): Promise<void> {
    try {
      await this.#end?.();
    } catch (error) {
      if (!(error instanceof NoAgentError)) throw error;
    }
    this.#end = undefined;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/// <reference lib="esnext.disposable" preserve="true" />
/// <reference types="node" preserve="true" />

import type { CallOptions, Input } from "./call.js";
import { Calls } from "./generated/calls.js";
import type { OpenConsoleSessionRequest } from "./generated/types.js";
import { Machine } from "./machine.js";
import type { PackedLab } from "./pack.js";
import { type Lease, Session } from "./session.js";
import { type ClientOptions, readSettings } from "./settings.js";
import { Transport } from "./transport.js";

/** A connection to an agent, made on first use. Its calls run at once, and none is ever retried. */
export class Client extends Calls implements Disposable {
  protected readonly transport: Transport;
  readonly #leases = new Set<Lease>();

  constructor(options: ClientOptions = {}) {
    super();
    this.transport = new Transport(readSettings(options));
    this.transport.onRecovered = (oldId, newId) => {
      for (const lease of this.#leases) if (lease.session_id === oldId) lease.session_id = newId;
    };
  }

  /** Where the agent listens. */
  get address(): string {
    return this.transport.address;
  }

  /** Takes a lease on a console. */
  async session(request: PackedLab & Input<OpenConsoleSessionRequest>, { signal }: CallOptions = {}): Promise<Session> {
    const { node, session_id } = await this.openConsoleSession(request, { signal });
    const lease: Lease = { lab: request.lab, node, session_id };
    this.#leases.add(lease);
    return new Session(lease, () => {
      this.#leases.delete(lease);
      return this.closeConsoleSession({ lab: lease.lab, session_id: lease.session_id });
    });
  }

  /** A handle on the guest that a node's `guest` names. It makes no call. */
  machine({ lab }: PackedLab, node: string): Machine {
    return new Machine(this, { lab, node });
  }

  /** Cancels the calls in flight and disconnects. The agent keeps running. */
  close(): void {
    this.transport.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

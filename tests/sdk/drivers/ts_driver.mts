/** Carries out the orders of ../driver.py. */

import { createInterface } from "node:readline";
import { inspect } from "node:util";

import {
  type CheckedCallOptions,
  Client,
  ConsoleError,
  EveIacError,
  packLab,
  registeredLab,
  type Session,
} from "eveiac";

type Fields = Record<string, unknown>;
type Rpc = (request: unknown, options: CheckedCallOptions) => Promise<unknown> | AsyncIterable<unknown>;

interface Order {
  verb: keyof typeof orders;
  env: Record<string, string>;
  options: { agent?: string; token?: string; owner?: string; binary?: string; ca_file?: string; start_agent?: boolean };
  rpc: string;
  requests: Fields[];
  streams_requests: boolean;
  lab: string;
  lab_path: string[];
  node: string;
  check: boolean;
  take: number;
}

let client: Client;
let session: Session;
let cancelling = new AbortController();

const orders = {
  connect({ env, options: { ca_file, start_agent, ...options } }: Order): Fields {
    client?.close();
    for (const name in process.env) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, env);
    client = new Client({ ...options, caFile: ca_file, startAgent: start_agent });
    return {};
  },

  close(): Fields {
    client.close();
    return {};
  },

  async call({ rpc, requests, streams_requests, lab, lab_path, check, take }: Order): Promise<Fields> {
    if (lab_path.length > 0)
      Object.assign(lab_path.length > 1 ? (requests[0][lab_path[0]] as Fields) : requests[0], named(lab));
    const method = Reflect.get(client, rpc[0].toLowerCase() + rpc.slice(1)) as Rpc;
    const outcome = method.call(client, streams_requests ? requests : requests[0], {
      check,
      signal: cancelling.signal,
    });
    if (outcome instanceof Promise) return { result: await outcome };
    const results = [];
    for await (const result of outcome) if (results.push(result) === take) break;
    return { results };
  },

  async open_session({ lab, node }: Order): Promise<Fields> {
    session = await client.session({ ...packLab(lab), node });
    return orders.session_id();
  },

  session_id: (): Fields => ({ session_id: session.payload.session_id }),

  async close_session(): Promise<Fields> {
    await session[Symbol.asyncDispose]();
    return {};
  },

  print_lab: ({ lab }: Order): Fields => ({ printed: inspect({ ...packLab(lab), node: "n_1" }, { depth: null }) }),
};

function named(lab: string) {
  return lab.startsWith("@") ? registeredLab(lab.slice(1)) : packLab(lab);
}

function failure(error: unknown): Fields {
  if (error === cancelling.signal.reason) return { cancelled: true };
  if (!(error instanceof EveIacError)) throw error;
  const { name: type, code, message, recoverable } = error;
  const fields = { type, code, message, recoverable, printed: inspect(error, { depth: null }) };
  if (!(error instanceof ConsoleError)) return { error: fields };
  return { error: { ...fields, output: error.output, failed_step: error.failed_step }, result: error.result };
}

Buffer.prototype.toJSON = function (this: Buffer) {
  return this.toString("base64");
};
process.on("SIGINT", () => cancelling.abort());

for await (const line of createInterface({ input: process.stdin })) {
  const order: Order = JSON.parse(line, (_, value) => (Array.isArray(value?.bytes) ? Buffer.from(value.bytes) : value));
  cancelling = new AbortController();
  try {
    console.log(JSON.stringify(await orders[order.verb](order)));
  } catch (error) {
    console.log(JSON.stringify(failure(error)));
  }
}

/** The four shapes of call. */

import { type EventEmitter, once } from "node:events";
import type { Writable } from "node:stream";

import type { Client as Stub, Metadata, requestCallback, ServiceError } from "@grpc/grpc-js";

import type { CallOptions, CheckedCallOptions, Input, Method, Source } from "./call.js";
import { Connection } from "./connection.js";
import { ConsoleError, invalidArgument } from "./errors.js";
import { labKey } from "./pack.js";
import { encode } from "./request.js";
import type { Settings } from "./settings.js";
import { statusError } from "./status.js";

/** The agent's own timeout must come first, with time left to connect to a console and to send a large result. */
const DEADLINE_GRACE_MS = 30_000;

type GrpcCall = EventEmitter & { cancel(): void };

/** All that is needed to start a call. */
interface Opening {
  stub: Stub;
  bytes: Buffer;
  headers: Metadata;
  limits: { deadline?: number };
}

/** A call in flight. `stop` cancels it, and makes it fail with `reason`. */
interface Flight {
  stop(reason: unknown): void;
  failure(status: unknown): unknown;
  end(): void;
}

const alreadyEncoded = (bytes: Buffer): Buffer => bytes;

export class Transport {
  /** Told of each session that a call has recovered under a new id. */
  onRecovered: (oldId: string | undefined, newId: string) => void = () => undefined;
  readonly #settings: Settings;
  readonly #connection: Connection;
  readonly #flights = new Set<Flight>();

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#connection = new Connection(settings);
  }

  get address(): string {
    return this.#settings.address;
  }

  close(): void {
    for (const flight of this.#flights) flight.stop(invalidArgument("the client was closed during the call"));
    this.#connection.close();
  }

  async unary<Q, R>(method: Method<Q, R>, input: Input<Q>, options: CheckedCallOptions = {}): Promise<R> {
    const { stub, bytes, headers, limits } = await this.#open(method, input, options);
    const result = await this.#oneResult<R>((done) => {
      const { path, responseDeserialize } = method;
      const call = stub.makeUnaryRequest(path, alreadyEncoded, responseDeserialize, bytes, headers, limits, done);
      return this.#watch(call, options);
    });
    const { recovered, session_id } = result as { recovered?: boolean; session_id: string };
    if (recovered) this.onRecovered((input as { session_id?: string }).session_id, session_id);
    return checked(method, result, options);
  }

  async *serverStream<Q, R>(method: Method<Q, R>, input: Input<Q>, options: CallOptions = {}): AsyncGenerator<R, void> {
    const { stub, bytes, headers, limits } = await this.#open(method, input, options);
    const { path, responseDeserialize } = method;
    const call = stub.makeServerStreamRequest(path, alreadyEncoded, responseDeserialize, bytes, headers, limits);
    yield* results<R>(call, this.#watch(call, options));
  }

  async clientStream<Q, R>(
    method: Method<Q, R>,
    inputs: Source<Input<Q>>,
    options: CheckedCallOptions = {},
  ): Promise<R> {
    const [first, rest] = await split(inputs);
    const { stub, bytes, headers, limits } = await this.#open(method, first, options);
    const result = await this.#oneResult<R>((done) => {
      const { path, responseDeserialize } = method;
      const call = stub.makeClientStreamRequest(path, alreadyEncoded, responseDeserialize, headers, limits, done);
      const flight = this.#watch(call, options);
      send(method, call, bytes, rest).catch(flight.stop);
      return flight;
    });
    return checked(method, result, options);
  }

  async *bidiStream<Q, R>(
    method: Method<Q, R>,
    inputs: Source<Input<Q>>,
    options: CallOptions = {},
  ): AsyncGenerator<R, void> {
    const [first, rest] = await split(inputs);
    const { stub, bytes, headers, limits } = await this.#open(method, first, options);
    const call = stub.makeBidiStreamRequest(method.path, alreadyEncoded, method.responseDeserialize, headers, limits);
    const flight = this.#watch(call, options);
    send(method, call, bytes, rest).catch(flight.stop);
    yield* results<R>(call, flight);
  }

  async #open<Q>(method: Method<Q, unknown>, input: Input<Q>, { signal }: CallOptions): Promise<Opening> {
    signal?.throwIfAborted();
    const [request, bytes] = encode(method, input);
    const stub = await this.#connection.stub();
    signal?.throwIfAborted();
    this.#connection.refuseIfClosed();
    const headers = this.#settings.headers.clone();
    const lab = method.lab?.(request);
    if (lab) headers.set("x-eve-iac-lab", labKey(lab));
    const budgetMs = method.budgetMs?.(request);
    return { stub, bytes, headers, limits: budgetMs ? { deadline: Date.now() + budgetMs + DEADLINE_GRACE_MS } : {} };
  }

  #oneResult<R>(start: (done: requestCallback<R>) => Flight): Promise<R> {
    return new Promise((resolve, reject) => {
      const flight = start((status, result) => {
        flight.end();
        if (status) reject(flight.failure(status));
        else resolve(result as R);
      });
    });
  }

  #watch(call: GrpcCall, { signal }: CallOptions): Flight {
    let stopped: { reason: unknown } | undefined;
    const abort = (): void => flight.stop(signal?.reason);
    const flight: Flight = {
      stop: (reason) => {
        stopped ??= { reason };
        call.cancel();
      },
      failure: (status) => {
        if (stopped) return stopped.reason;
        if (!isStatus(status)) return status;
        this.#connection.noteVersion(status.metadata);
        return statusError(status, this.address);
      },
      end: () => {
        signal?.removeEventListener("abort", abort);
        this.#flights.delete(flight);
      },
    };
    call.on("metadata", this.#connection.noteVersion);
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    this.#flights.add(flight);
    return flight;
  }
}

function isStatus(error: unknown): error is ServiceError {
  return error instanceof Error && "metadata" in error && "details" in error;
}

function checked<R>(method: Pick<Method<never, R>, "failure">, result: R, { check = true }: CheckedCallOptions): R {
  const failure = check ? method.failure?.(result) : undefined;
  if (failure) throw new ConsoleError(failure, result);
  return result;
}

/** Cancels the call however the caller leaves. */
async function* results<R>(call: GrpcCall & AsyncIterable<R>, flight: Flight): AsyncGenerator<R, void> {
  // Cancelling raises one more error, after the iterator has stopped listening.
  call.on("error", () => undefined);
  try {
    yield* call;
  } catch (status) {
    throw flight.failure(status);
  } finally {
    flight.end();
    call.cancel();
  }
}

/** The first request names the lab, which the headers need. */
async function split<T>(source: Source<T>): Promise<[T, AsyncIterable<T>]> {
  const rest = (async function* () {
    yield* source;
  })();
  const first = await rest.next();
  if (first.done) throw invalidArgument("the stream of requests is empty; give at least the opening one");
  return [first.value, rest];
}

async function send<Q>(
  method: Method<Q, unknown>,
  call: Writable,
  first: Buffer,
  rest: AsyncIterable<Input<Q>>,
): Promise<void> {
  const finished = new AbortController();
  call.once("status", () => finished.abort());
  call.write(first);
  for await (const input of rest) {
    if (finished.signal.aborted) return;
    const hasRoom = call.write(encode(method, input)[1]);
    // The call's own status tells the caller why it ended early.
    if (!hasRoom) await once(call, "drain", { signal: finished.signal }).catch(() => undefined);
  }
  call.end();
}

/** The types that the generated methods are written in. */

import type { Lab, ResultError } from "./generated/types.js";

/** A message with any of its fields left out. */
export type Input<T> = T extends Uint8Array | string | number | boolean | undefined
  ? T
  : T extends (infer Item)[]
    ? Input<Item>[]
    : { [Field in keyof T]?: Input<T[Field]> };

export type Source<T> = Iterable<T> | AsyncIterable<T>;

export interface CallOptions {
  /** Cancels the call, on the agent too. The call then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface CheckedCallOptions extends CallOptions {
  /** Whether a result that failed is thrown as a ConsoleError; true by default. */
  check?: boolean;
}

/** What the generated code knows of an RPC. */
export interface Method<Request, Result> {
  path: string;
  complete(input: Input<Request>): Request;
  requestSerialize(request: Request): Buffer;
  responseDeserialize(bytes: Buffer): Result;
  lab?(request: Request): Lab | undefined;
  /** The longest that the agent may spend on a request; 0 if there is no telling. */
  budgetMs?(request: Request): number;
  failure?(result: Result): ResultError | undefined;
}

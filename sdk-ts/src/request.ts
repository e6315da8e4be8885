/** A caller's input as bytes, with the mistakes caught that only a compiler would otherwise catch. */

import type { Input, Method } from "./call.js";
import { invalidArgument } from "./errors.js";

export function encode<Request>(method: Method<Request, unknown>, input: Input<Request>): [Request, Buffer] {
  let request: Request, bytes: Buffer;
  try {
    request = method.complete(input);
    bytes = method.requestSerialize(request);
  } catch {
    // The cause may quote a secret.
    const advice = "check each field's type, and that numbers are whole and not negative";
    throw invalidArgument(`the request for ${method.path} cannot be encoded; ${advice}`);
  }
  refuseUnknownFields(input, request);
  return [request, bytes];
}

const MAX_TIMEOUT_SECS = 86_400;

export function milliseconds(timeoutSecs: number): number {
  if (timeoutSecs >= 0 && timeoutSecs <= MAX_TIMEOUT_SECS) return Math.ceil(timeoutSecs * 1000);
  throw invalidArgument(`the timeout is ${timeoutSecs}; give 0 to ${MAX_TIMEOUT_SECS} seconds`);
}

/** A misspelt `timeoutMs` would otherwise be dropped in silence. */
function refuseUnknownFields(given: unknown, complete: unknown): void {
  if (!isRecord(given) || !isRecord(complete)) return;
  for (const field in given) {
    if (field in complete) refuseUnknownFields(given[field], complete[field]);
    else if (given[field] !== undefined) {
      throw invalidArgument(`there is no field \`${field}\`; use one of ${Object.keys(complete).join(", ")}`);
    }
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
}

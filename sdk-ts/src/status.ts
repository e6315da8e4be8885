/** A gRPC status as one of the SDK's errors. */

import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { status as Code, type StatusObject } from "@grpc/grpc-js";

import { codeNamed, errorFor, type EveIacError } from "./errors.js";
import { ErrorCode } from "./generated/types.js";

type Meaning = [ErrorCode, advice: string];

const GONE: Meaning = [
  ErrorCode.NO_AGENT,
  "check EVE_IAC_AGENT and `eve-iac agent status`; a call that was cut off may have taken effect",
];
const TOO_LARGE: Meaning = [ErrorCode.LIMIT_EXCEEDED, "send a smaller request"];
/** For statuses that come from gRPC itself or from a proxy. */
const MEANINGS: Partial<Record<Code, Meaning>> = {
  [Code.UNAVAILABLE]: GONE,
  [Code.UNKNOWN]: GONE,
  [Code.CANCELLED]: GONE,
  [Code.DEADLINE_EXCEEDED]: GONE,
  [Code.OUT_OF_RANGE]: TOO_LARGE,
  [Code.RESOURCE_EXHAUSTED]: TOO_LARGE,
  [Code.UNIMPLEMENTED]: [ErrorCode.UNSUPPORTED, "the agent may be older than this client; restart it"],
  [Code.UNAUTHENTICATED]: [ErrorCode.UNAUTHENTICATED, "check EVE_IAC_TOKEN"],
  [Code.PERMISSION_DENIED]: [ErrorCode.PERMISSION_DENIED, "check what EVE_IAC_TOKEN allows"],
};

export function statusError(status: StatusObject, address: string): EveIacError {
  const [details] = status.metadata.get("grpc-status-details-bin");
  const info = Buffer.isBuffer(details) ? errorInfo(details) : undefined;
  if (info) return errorFor(codeNamed(info.reason), info.message || status.details, info.recoverable);
  const [code, advice] = MEANINGS[status.code] ?? [ErrorCode.INTERNAL, "see the agent's log"];
  const message = `the call to the agent at ${address} failed (${status.details}); ${advice}`;
  return errorFor(code, message, code === ErrorCode.LIMIT_EXCEEDED);
}

/**
 * Reads by field number: google.rpc.Status.message and details, Any.type_url and value, ErrorInfo.reason, domain and
 * metadata. grpc-js leaves `?` and `#` percent-encoded in its own copy of the message.
 */
function errorInfo(status: Uint8Array): { message: string; reason: string; recoverable: boolean } | undefined {
  try {
    const info = fields(status, 3)
      .filter((detail) => text(detail, 1).endsWith("/google.rpc.ErrorInfo"))
      .flatMap((detail) => fields(detail, 2))
      .find((candidate) => text(candidate, 2) === "eveiac");
    if (!info) return undefined;
    const recoverable = fields(info, 3).some((entry) => text(entry, 1) === "recoverable" && text(entry, 2) === "true");
    return { message: text(status, 2), reason: text(info, 1), recoverable };
  } catch {
    return undefined;
  }
}

function fields(message: Uint8Array, wanted: number): Uint8Array[] {
  const [reader, values] = [new BinaryReader(message), [] as Uint8Array[]];
  while (reader.pos < reader.len) {
    const [number, type] = reader.tag();
    if (number === wanted && type === WireType.LengthDelimited) values.push(reader.bytes());
    else reader.skip(type, number);
  }
  return values;
}

function text(message: Uint8Array, number: number): string {
  return Buffer.from(fields(message, number).at(-1) ?? []).toString();
}

/** Which agent to call, and as whom. Errors never quote an address or a token, which may hold a credential. */

import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, resolve } from "node:path";

import { ChannelCredentials, Metadata } from "@grpc/grpc-js";

import { invalidArgument, systemCode } from "./errors.js";
import { LocalAgent } from "./local-agent.js";

const URL_FORM = /^(https?):\/\/(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?\/?$/;
/** gRPC also spells an absolute path as unix:///path. */
const SOCKET_FORM = /^unix:(?:\/\/(?=\/))?(.+)$/;
const MAX_OWNER_BYTES = 128;

export interface ClientOptions {
  /** `unix:PATH`, `http://HOST:PORT` or `https://HOST:PORT`. By default EVE_IAC_AGENT, else the user's own agent. */
  agent?: string;
  /** A bearer token, or "" for none. By default EVE_IAC_TOKEN. */
  token?: string;
  /** The PEM certificates to trust for `https://`. By default EVE_IAC_CA_FILE, else the public ones. */
  caFile?: string;
  /** How others see this client. By default the user and the program. */
  owner?: string;
  /** The eve-iac that starts the user's own agent. By default the one on PATH. */
  binary?: string;
  /** Whether to start the user's own agent when none runs; true by default. */
  startAgent?: boolean;
}

export interface Settings {
  address: string;
  target: string;
  credentials: ChannelCredentials;
  headers: Metadata;
  localAgent?: LocalAgent;
}

export function readSettings(options: ClientOptions): Settings {
  const { env } = process;
  const agent = options.agent || env.EVE_IAC_AGENT || "";
  const headers = headersFor(options.owner || defaultOwner(), options.token ?? env.EVE_IAC_TOKEN);
  const socket = SOCKET_FORM.exec(agent)?.[1];
  if (socket || !agent) {
    const binary = options.startAgent === false ? undefined : options.binary || "eve-iac";
    const localAgent = new LocalAgent(socket && resolve(socket), binary);
    const address = `unix:${localAgent.socket}`;
    return { address, target: address, credentials: ChannelCredentials.createInsecure(), headers, localAgent };
  }
  const [, scheme, host, port] = URL_FORM.exec(agent) ?? [];
  if (!scheme || Number(port) > 65535) {
    const forms = "unix:PATH, http://HOST:PORT or https://HOST:PORT";
    throw invalidArgument(`the agent's address is not valid; set EVE_IAC_AGENT to ${forms}, or unset it`);
  }
  const isTls = scheme === "https";
  return {
    address: agent.replace(/\/$/, ""),
    target: `dns:${host}:${port ?? (isTls ? 443 : 80)}`,
    credentials: isTls ? tlsCredentials(options.caFile || env.EVE_IAC_CA_FILE) : ChannelCredentials.createInsecure(),
    headers,
  };
}

function tlsCredentials(caFile: string | undefined): ChannelCredentials {
  if (!caFile) return ChannelCredentials.createSsl();
  let certificates: Buffer;
  try {
    certificates = readFileSync(caFile);
  } catch (error) {
    throw invalidArgument(`cannot read the CA file: ${systemCode(error)}; check EVE_IAC_CA_FILE`);
  }
  if (!certificates.includes("-----BEGIN CERTIFICATE-----")) {
    throw invalidArgument("the CA file holds no PEM certificate; check EVE_IAC_CA_FILE");
  }
  return ChannelCredentials.createSsl(certificates);
}

function headersFor(owner: string, token: string | undefined): Metadata {
  const headers = new Metadata();
  headers.set(
    "x-eve-iac-owner",
    owner
      .replace(/[^ -~]/gu, "?")
      .slice(0, MAX_OWNER_BYTES)
      .trim(),
  );
  if (!token) return headers;
  if (!/^[!-~]+$/.test(token.trim())) {
    throw invalidArgument("the token must be printable ASCII with no spaces; check EVE_IAC_TOKEN");
  }
  headers.set("authorization", `Bearer ${token.trim()}`);
  return headers;
}

function defaultOwner(): string {
  const script = process.argv[1];
  const program = script && script !== "-" ? basename(script) : "node";
  return `${process.env.USER || process.env.LOGNAME || accountName()} (${program})`;
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.geteuid?.()}`;
  }
}

/** The TypeScript SDK of eve-iac: pack a lab, find or start the agent, and call it. */

export type { CallOptions, CheckedCallOptions, Input } from "./call.js";
export { Client } from "./client.js";
export { ConsoleError, EveIacError, LabError, NoAgentError, RequestError } from "./errors.js";
export * from "./generated/types.js";
export type { Machine } from "./machine.js";
export { type PackedLab, type PackOptions, packLab, registeredLab } from "./pack.js";
export type { Session } from "./session.js";
export type { ClientOptions } from "./settings.js";
export type { Terminal } from "./terminal.js";
export { VERSION } from "./version.js";

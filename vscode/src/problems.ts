/** Failures, each with the way to put it right. */

import { ErrorCode, EveIacError } from "eveiac";
import * as vscode from "vscode";

import { SECTION, SettingError } from "./settings.js";
import { plain } from "./text.js";
import { openAtFault } from "./workspace-labs.js";

export interface Problem {
  message: string;
  remedy?: vscode.Command;
}

const CONNECTION_CODES: ErrorCode[] = [ErrorCode.NO_AGENT, ErrorCode.UNAUTHENTICATED, ErrorCode.PERMISSION_DENIED];
const CONFIGURE: vscode.Command = { title: "Configure Connection", command: "eve-iac.configureConnection" };
/** A remote window has machine settings only on its Remote tab. */
const SETTINGS: vscode.Command = {
  title: "Open Settings",
  command: vscode.env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openSettings",
  arguments: [{ query: SECTION }],
};
/** The SDK's words for a failure of gRPC itself, which are meant for a program's author. */
const TRANSPORT_FAILURE = /^the call to the agent at (.+?) failed \((.*)\); /;

/** With a lab's `directory`, a fault in its files leads there. */
export function problemOf(error: unknown, directory?: string): Problem {
  const message = plain(error instanceof Error ? error.message : String(error));
  if (error instanceof SettingError) return { message, remedy: SETTINGS };
  if (!(error instanceof EveIacError)) return { message };
  if (error.code === ErrorCode.INVALID_LAB && directory) return { message, remedy: openAtFault(directory, message) };
  const [, address, details] = (error.code === ErrorCode.NO_AGENT && TRANSPORT_FAILURE.exec(message)) || [];
  if (address) return transportProblem(`the agent at ${address}`, details);
  return CONNECTION_CODES.includes(error.code) ? { message, remedy: CONFIGURE } : { message };
}

function transportProblem(agent: string, details: string): Problem {
  const explained = (message: string): Problem => ({ message, remedy: CONFIGURE });
  if (/altnames/i.test(details)) return explained(`${agent} has a certificate for another name`);
  if (/certificate has expired/i.test(details)) return explained(`${agent} has a certificate that has expired`);
  if (/certificate/i.test(details)) {
    return { message: `${agent} has a certificate that is not trusted; set ${SECTION}.caFile`, remedy: SETTINGS };
  }
  if (/wrong.version.number/i.test(details)) return explained(`${agent} does not speak TLS`);
  if (/name resolution/i.test(details)) return explained(`${agent} was not found; check its name`);
  const systemCode = /connect (E[A-Z]+)/.exec(details)?.[1];
  if (systemCode === "ECONNREFUSED") return explained(`${agent} is not running`);
  if (systemCode) return explained(`${agent} cannot be reached (${systemCode})`);
  return explained(`the connection to ${agent} was lost`);
}

export function showProblem(error: unknown): void {
  offerRemedy(problemOf(error));
}

export function offerRemedy({ message, remedy }: Problem): void {
  void vscode.window.showErrorMessage(`eve-iac: ${message}`, ...(remedy ? [remedy] : [])).then(async (chosen) => {
    if (chosen) await vscode.commands.executeCommand(chosen.command, ...(chosen.arguments ?? []));
  });
}

/** Failures, each with the way to put it right. */

import { ErrorCode, EveIacError } from "eveiac";
import * as vscode from "vscode";

import { SECTION, SettingError } from "./settings.js";
import { plain } from "./text.js";

export interface Problem {
  message: string;
  remedy?: vscode.Command;
}

const CONNECTION_CODES: ErrorCode[] = [ErrorCode.NO_AGENT, ErrorCode.UNAUTHENTICATED, ErrorCode.PERMISSION_DENIED];
const CONFIGURE: vscode.Command = { title: "Configure Connection", command: "eve-iac.configureConnection" };
const SETTINGS: vscode.Command = {
  title: "Open Settings",
  command: "workbench.action.openSettings",
  arguments: [SECTION],
};

export function problemOf(error: unknown): Problem {
  const message = plain(error instanceof Error ? error.message : String(error));
  if (error instanceof SettingError) return { message, remedy: SETTINGS };
  if (error instanceof EveIacError && CONNECTION_CODES.includes(error.code)) return { message, remedy: CONFIGURE };
  return { message };
}

export function showProblem(error: unknown): void {
  const { message, remedy } = problemOf(error);
  void vscode.window.showErrorMessage(`eve-iac: ${message}`, ...(remedy ? [remedy] : [])).then(async (chosen) => {
    if (chosen) await vscode.commands.executeCommand(chosen.command, ...(chosen.arguments ?? []));
  });
}

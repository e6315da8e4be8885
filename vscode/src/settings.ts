/** The extension's settings. Their scope is `machine`, so a workspace cannot set them. */

import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

import * as vscode from "vscode";

export const SECTION = "eve-iac";
type Name = "agent" | "caFile" | "binary";

/** The user can put it right in the settings. */
export class SettingError extends Error {}

export function setting(name: Name): string {
  const value = vscode.workspace.getConfiguration(SECTION).get<unknown>(name) ?? "";
  if (typeof value !== "string")
    throw new SettingError(`the setting ${SECTION}.${name} must be text; put it in quotes`);
  return value.trim();
}

/** A relative path would mean a file of whichever folder is current, perhaps the workspace. */
export function pathSetting(name: Name): string {
  const path = setting(name);
  if (path.startsWith("~/")) return join(homedir(), path.slice(2));
  if (path && !isAbsolute(path)) {
    throw new SettingError(`the setting ${SECTION}.${name} is a relative path; start it with / or ~/`);
  }
  return path;
}

export async function saveSetting(name: Name, value: string): Promise<void> {
  await vscode.workspace.getConfiguration(SECTION).update(name, value || undefined, vscode.ConfigurationTarget.Global);
}

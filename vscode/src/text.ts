/** Text from labs, devices and other clients, made safe to show. */

import type { Phase, SessionMode } from "eveiac";
import * as vscode from "vscode";

const STATUS_MS = 5000;
const WORD_JOINER = "\u2060";

/** Without control characters, which a terminal would obey. */
export function oneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}

/** VS Code makes `[a](command:b)` a link in notifications and `$(c)` an icon in lists; an invisible mark stops both. */
export function plain(text: string): string {
  return oneLine(text).replace(/[\]$](?=\()/g, `$&${WORD_JOINER}`);
}

/** A phase or a mode in plain words. */
export function enumWord(value: Phase | SessionMode): string {
  return value
    .replace(/^(PHASE|SESSION_MODE)_/, "")
    .replaceAll("_", " ")
    .toLowerCase();
}

export function showStatus(text: string): void {
  vscode.window.setStatusBarMessage(plain(text), STATUS_MS);
}

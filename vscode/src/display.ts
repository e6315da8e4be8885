/** What is written to a tab's terminal: the console's text, and our notices among it. */

import * as vscode from "vscode";

import { DrawReceipts } from "./draw-receipts.js";
import { oneLine, showStatus } from "./text.js";

/** Entering it first makes leaving it harmless on the normal screen, where the cursor would otherwise jump. */
const LEAVE_ALTERNATE_SCREEN = "\x1b[?1049h\x1b[?1049l";
const MOUSE_OFF = "\x1b[?1000l\x1b[?1006l";
/** It covers paste, the keypad, the cursor, the scroll region, wrapping, colours and character sets. */
const SOFT_RESET = "\x1b[!p";
const NEWLINE_MODE_OFF = "\x1b[20l";
const SCREEN_SWITCHES = /\x1b\[\?(?:\d*;)*(?:47|1047|1049)(?:;\d*)*[hl]|\x1bc/g;
/** These print nothing. */
const SETTINGS = /\x1b\[[?\d;]*[hlmr]|\x1b[78=>]|\x1b\(B|\x0f/g;
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];
/** VS Code keeps a colour readable in every theme, which it does not do for dim text. */
const NOTICE_STYLE = "\x1b[0;36m";

export class Display {
  readonly #written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.#written.event;
  readonly #receipts = new DrawReceipts();
  #isAtLineStart = true;
  #isOnAlternateScreen = false;
  #lastNotice = "";

  /** The agent sends only whole escape sequences, so ours never land inside one. */
  draw(text: string, onDrawn: () => void): void {
    const lastSwitch = text.match(SCREEN_SWITCHES)?.at(-1);
    if (lastSwitch) this.#isOnAlternateScreen = lastSwitch.endsWith("h");
    const printed = this.#isOnAlternateScreen ? "" : text.replace(SETTINGS, "");
    if (printed) {
      this.#lastNotice = "";
      this.#isAtLineStart = printed.endsWith("\r\n");
    }
    this.#written.fire(text + this.#receipts.ask(onDrawn));
  }

  /** Returns whether the terminal sent this by itself. */
  takeReport(input: string): boolean {
    return this.#receipts.take(input) || FOCUS_REPORTS.includes(input);
  }

  /** A line of our own, never twice running. It would spoil a full-screen program, so then the status bar has it. */
  notice(message: string): void {
    if (this.#isOnAlternateScreen) return showStatus(`eve-iac: ${message}`);
    if (message === this.#lastNotice) return;
    this.#lastNotice = message;
    const lineStart = this.#isAtLineStart ? "" : "\r\n";
    this.#written.fire(`${lineStart}${NOTICE_STYLE}[eve-iac: ${oneLine(message)}]\x1b[0m\x1b[K\r\n`);
    this.#isAtLineStart = true;
  }

  /** In a flood the line has soon scrolled away, so the status bar has it too. */
  noteSkip(bytes: number): void {
    const message = `${bytes} bytes were skipped`;
    if (!this.#isOnAlternateScreen) this.notice(message);
    showStatus(`eve-iac: ${message}`);
  }

  /** Undoes whatever a program has set, and keeps the text. */
  resetModes(): void {
    this.#isOnAlternateScreen = false;
    this.#written.fire(LEAVE_ALTERNATE_SCREEN + MOUSE_OFF + SOFT_RESET + NEWLINE_MODE_OFF);
  }
}

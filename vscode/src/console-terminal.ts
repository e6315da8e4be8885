/** One console as a terminal: keys go to the agent, and its events come back as text. No local process is involved. */

import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";

import { type AttachConsoleRequest, type ConsoleEvent, ConsoleEventKind, packLab, SessionMode } from "eveiac";
import * as vscode from "vscode";

import { clientFor, type Connections, ensureAgent } from "./connections.js";
import { problemOf, showProblem } from "./problems.js";
import { enumWord, oneLine } from "./text.js";

/** All that the agent keeps. */
const HISTORY_BYTES = 65_536;
/** The API's limit for one message. */
const MAX_KEY_BYTES = 1 << 20;
/** VS Code buffers without limit what it has not drawn yet. Reading no faster than this makes the agent skip instead. */
const DRAWN_BYTES_PER_MS = 2048;

export interface ConsoleTarget {
  directory: string;
  /** The node's key. */
  node: string;
  name: string;
}

export class ConsoleTerminal implements vscode.Pseudoterminal {
  readonly #written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.#written.event;
  readonly #failed = new vscode.EventEmitter<void>();
  readonly onDidClose = this.#failed.event;
  readonly #closing = new AbortController();
  readonly #connections: Connections;
  /** Undefined while not attached. */
  sessionId: string | undefined;
  #requests: PassThrough | undefined;
  #hasAttached = false;
  #isConsoleAway = false;
  #isAtLineStart = true;
  #lastNotice = "";

  constructor(
    readonly target: ConsoleTarget,
    readonly mode: SessionMode,
    connections: Connections,
  ) {
    this.#connections = connections;
  }

  /** Attaches, unless it is attached. */
  open(): void {
    if (!this.#requests) void this.#attach();
  }

  /** The session ends with the stream. */
  close(): void {
    this.#closing.abort();
  }

  handleInput(text: string): void {
    if (!this.#requests) {
      if (text === "\r") this.open();
      return;
    }
    const keys = Buffer.from(text);
    for (let start = 0; start < keys.length; start += MAX_KEY_BYTES) {
      this.#send({ keys: keys.subarray(start, start + MAX_KEY_BYTES) });
    }
  }

  sendBreak(): void {
    this.#send({ send_break: true });
  }

  #send(request: Partial<AttachConsoleRequest>): void {
    this.#requests?.write(request);
  }

  async #attach(): Promise<void> {
    const requests = (this.#requests = new PassThrough({ objectMode: true }));
    const { signal } = this.#closing;
    try {
      const { directory, node } = this.target;
      this.#send({ ...packLab(directory), node, mode: this.mode, history_bytes: HISTORY_BYTES });
      const connection = await this.#connections.current();
      await ensureAgent(connection);
      using client = clientFor(connection);
      for await (const event of client.attachConsole(requests, { signal })) {
        this.#show(event);
        if (event.data.length > DRAWN_BYTES_PER_MS) await delay(event.data.length / DRAWN_BYTES_PER_MS);
      }
      this.#ended(new Error("the agent ended the session"));
    } catch (error) {
      if (!signal.aborted) this.#ended(error);
    } finally {
      requests.end();
      this.#requests = this.sessionId = undefined;
    }
  }

  /** A terminal that has shown a console stays, for its text. */
  #ended(error: unknown): void {
    if (this.#hasAttached) {
      this.#notice(problemOf(error).message);
      this.#notice("Press Enter to attach again");
    } else {
      showProblem(error);
      this.#failed.fire();
    }
  }

  #show(event: ConsoleEvent): void {
    switch (event.kind) {
      case ConsoleEventKind.OPENED:
        this.sessionId = event.session_id;
        this.#hasAttached = true;
        this.#isConsoleAway = false;
        return this.#notice(`attached to ${this.target.name} (${enumWord(event.mode)})`);
      case ConsoleEventKind.DATA:
        this.#lastNotice = "";
        return this.#write(Buffer.from(event.data).toString());
      case ConsoleEventKind.GAP:
        return this.#notice(`${event.end_seq - event.seq} bytes were skipped`);
      case ConsoleEventKind.CONNECTED:
        if (this.#isConsoleAway) this.#notice("connected again");
        this.#isConsoleAway = false;
        return;
      case ConsoleEventKind.DISCONNECTED:
        this.#isConsoleAway = true;
        return this.#notice(event.message);
      case ConsoleEventKind.KEYS_HELD:
      case ConsoleEventKind.KEYS_DROPPED:
        return this.#notice(event.message);
    }
  }

  /** A dim line of our own, never twice running. */
  #notice(message: string): void {
    if (message === this.#lastNotice) return;
    this.#lastNotice = message;
    this.#write(`${this.#isAtLineStart ? "" : "\r\n"}\x1b[2m[eve-iac: ${oneLine(message)}]\x1b[22m\r\n`);
  }

  #write(text: string): void {
    if (text) this.#isAtLineStart = text.endsWith("\r\n");
    this.#written.fire(text);
  }
}

/** One stream to a console: keys and sizes go to the agent, and its events come back as text. */

import { PassThrough } from "node:stream";

import { type AttachConsoleRequest, type Client, type ConsoleEvent, ConsoleEventKind } from "eveiac";
import type * as vscode from "vscode";

import type { Display } from "./display.js";
import { watchPulse } from "./pulse.js";
import { enumWord } from "./text.js";

/** All that the agent keeps. */
const HISTORY_BYTES = 65_536;
/** These three are the API's limits. */
const MAX_KEY_BYTES = 1 << 20;
const MAX_COLUMNS = 1000;
const MAX_ROWS = 500;
/** A console that connects sooner needs no word of it. */
const SLOW_DIAL_MS = 1000;

type Request = Partial<AttachConsoleRequest>;

/** How far a tab has got in a Hub's bytes. */
export interface Position {
  hubId: string;
  seq: number;
}

interface Listener {
  onOpened(): void;
  onSilence(isSilent: boolean): void;
}

export class Attachment {
  readonly #requests = new PassThrough({ objectMode: true });
  readonly #stop = new AbortController();
  readonly #display: Display;
  readonly #listener: Listener;
  /** Undefined until the agent has opened the stream. */
  opened: ConsoleEvent | undefined;
  /** Undefined until the console has connected or printed. */
  position: Position | undefined;
  #name = "";
  #size: Request = {};
  #hasStarted = false;
  #releaseKeys = (): void => undefined;
  /** Keys go in order, each after this. */
  #keysTurn: Promise<unknown> = new Promise<void>((resolve) => (this.#releaseKeys = resolve));
  #hasConnected = false;
  #isSilent = false;
  #slowDial: NodeJS.Timeout | undefined;

  constructor(display: Display, listener: Listener) {
    this.#display = display;
    this.#listener = listener;
  }

  /** Returns or fails when the stream ends. */
  async run(client: Client, name: string, opening: Request): Promise<void> {
    const { signal } = this.#stop;
    signal.throwIfAborted();
    this.#name = name;
    this.#hasStarted = true;
    this.#send({ ...opening, ...this.#size, history_bytes: HISTORY_BYTES, shown_seq: 0 });
    this.#releaseKeys();
    this.#slowDial = setTimeout(() => this.#display.notice(`connecting to ${name}`), SLOW_DIAL_MS);
    using pulse = watchPulse(client, { onSilent: () => this.#hear(true), onAnswer: () => this.#hear(false) });
    for await (const event of client.attachConsole(this.#requests, { signal })) {
      signal.throwIfAborted();
      this.#show(event);
    }
  }

  /** The session ends with the stream, and keys that still wait are dropped. */
  stop(): void {
    clearTimeout(this.#slowDial);
    this.#stop.abort();
    this.#requests.end();
  }

  type(text: string): void {
    const keys = Buffer.from(text);
    for (let start = 0; start < keys.length; start += MAX_KEY_BYTES) {
      this.#sendInTurn({ keys: keys.subarray(start, start + MAX_KEY_BYTES) });
    }
  }

  sendBreak(): void {
    this.#sendInTurn({ send_break: true });
  }

  holdKeysUntil(settled: Promise<unknown>): void {
    this.#keysTurn = Promise.allSettled([this.#keysTurn, settled]).then(() => undefined);
  }

  resize({ columns, rows }: vscode.TerminalDimensions): void {
    if (columns < 1 || rows < 1) return;
    this.#size = { columns: Math.min(columns, MAX_COLUMNS), rows: Math.min(rows, MAX_ROWS) };
    if (this.#hasStarted) this.#send(this.#size);
  }

  #sendInTurn(request: Request): void {
    this.#keysTurn = this.#keysTurn.then(() => this.#send(request));
  }

  #send(request: Request): void {
    if (!this.#stop.signal.aborted) this.#requests.write(request);
  }

  /** The stream is kept, as a pause in the network must not cost anyone an exclusive session. */
  #hear(isSilent: boolean): void {
    if (isSilent === this.#isSilent) return;
    this.#isSilent = isSilent;
    this.#display.notice(isSilent ? "the agent is not answering; what you type may arrive late" : "the agent is back");
    this.#listener.onSilence(isSilent);
  }

  #show(event: ConsoleEvent): void {
    switch (event.kind) {
      case ConsoleEventKind.OPENED:
        this.opened = event;
        return this.#listener.onOpened();
      case ConsoleEventKind.DATA:
        this.#advance(event.end_seq);
        return this.#display.draw(Buffer.from(event.data).toString(), () => this.#send({ shown_seq: event.end_seq }));
      case ConsoleEventKind.GAP:
        this.#advance(event.end_seq);
        return this.#display.noteSkip(event.end_seq - event.seq);
      case ConsoleEventKind.CONNECTED:
        return this.#connected();
      case ConsoleEventKind.DISCONNECTED:
        clearTimeout(this.#slowDial);
        return this.#display.notice(event.message);
      case ConsoleEventKind.KEYS_HELD:
      case ConsoleEventKind.KEYS_DROPPED:
        return this.#display.notice(event.message);
    }
  }

  #connected(): void {
    if (!this.opened) return;
    clearTimeout(this.#slowDial);
    this.#advance(this.opened.seq);
    const attached = `attached to ${this.#name} (${enumWord(this.opened.mode)})`;
    this.#display.notice(this.#hasConnected ? "connected again" : attached);
    this.#hasConnected = true;
  }

  #advance(seq: number): void {
    if (this.opened) this.position = { hubId: this.opened.hub_id, seq: Math.max(seq, this.position?.seq ?? 0) };
  }
}

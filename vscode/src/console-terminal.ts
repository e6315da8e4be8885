/** One console's tab, through all its attachments. It only ever types on one device. No local process is involved. */

import { packLab, SessionMode } from "eveiac";
import * as vscode from "vscode";

import { Attachment, type Position } from "./attachment.js";
import { clientFor, type Connections, ensureAgent } from "./connections.js";
import { type ConsoleTarget, targetOf } from "./console-target.js";
import { DeviceBinding, OutdatedError } from "./device-binding.js";
import { Display } from "./display.js";
import { enumWord, plain } from "./text.js";

type State = "new" | "live" | "no answer" | "detached" | "outdated" | "closed";
const STATES_IN_TITLE: State[] = ["no answer", "detached", "outdated"];

export interface TerminalOwner {
  connections: Connections;
  /** Which lab it is, if that needs saying. */
  placeOf(target: ConsoleTarget): string | undefined;
  /** Returns what the tab is to say of it. `wasOpen` is false if the agent never took the stream. */
  onFailure(target: ConsoleTarget, error: unknown, wasOpen: boolean): string;
  onClose(pty: ConsoleTerminal): void;
}

export class ConsoleTerminal implements vscode.Pseudoterminal {
  readonly #display = new Display();
  readonly onDidWrite = this.#display.onDidWrite;
  readonly #renamed = new vscode.EventEmitter<string>();
  readonly onDidChangeName = this.#renamed.event;
  readonly #owner: TerminalOwner;
  #state: State = "new";
  #binding = new DeviceBinding();
  #attachment: Attachment | undefined;
  #position: Position | undefined;
  #size: vscode.TerminalDimensions | undefined;
  #shownTitle: string;

  constructor(
    public target: ConsoleTarget,
    readonly mode: SessionMode,
    owner: TerminalOwner,
  ) {
    this.#owner = owner;
    this.#shownTitle = this.title;
  }

  get title(): string {
    const name = [this.target.name, this.#owner.placeOf(this.target)].filter(Boolean).join(" · ");
    const marks = this.mode === SessionMode.INTERACT ? [] : [enumWord(this.mode)];
    if (STATES_IN_TITLE.includes(this.#state)) marks.push(this.#state);
    return plain(marks.length > 0 ? `${name} (${marks.join(", ")})` : name);
  }

  /** Undefined while not attached. */
  get sessionId(): string | undefined {
    return this.#attachment?.opened?.session_id;
  }

  get isOutdated(): boolean {
    return this.#state === "outdated";
  }

  /** It has ended without showing anything of a device. */
  get isSpent(): boolean {
    return this.#state !== "new" && !this.#attachment && !this.#position;
  }

  open(size: vscode.TerminalDimensions | undefined): void {
    this.#size = size;
    if (this.#state === "new") void this.#attach();
  }

  close(): void {
    this.#state = "closed";
    this.#attachment?.stop();
    this.#attachment = undefined;
    this.#owner.onClose(this);
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    this.#size = size;
    this.#attachment?.resize(size);
  }

  handleInput(text: string): void {
    if (this.#display.takeReport(text)) return;
    if (!this.#attachment) {
      if (text === "\r") void this.resume();
    } else if (this.mode !== SessionMode.OBSERVE) {
      this.#attachment.type(text);
    } else if (!text.startsWith("\x1b")) {
      // The mouse and its wheel send escape sequences, and are not typing.
      this.#display.notice("this tab only observes; use Open Console to type");
    }
  }

  sendBreak(): void {
    this.#attachment?.sendBreak();
  }

  /** Attaches, unless it is attached. When this returns, `isOutdated` is up to date. */
  resume(): Promise<void> {
    return this.#state === "detached" ? this.#attach() : this.verify();
  }

  /** Detaches for good if the node now stands for another device. Keys wait for the answer. */
  async verify(): Promise<void> {
    const attachment = this.#attachment;
    if (!attachment) return;
    const verdict = this.#compare(attachment).catch((error: unknown) => {
      if (!(error instanceof OutdatedError)) throw error;
      this.#end(attachment, error);
    });
    attachment.holdKeysUntil(verdict);
    await verdict;
  }

  updateTitle(): void {
    if (this.#state === "new" || this.#state === "closed" || this.title === this.#shownTitle) return;
    this.#renamed.fire((this.#shownTitle = this.title));
  }

  async #compare({ opened }: Attachment): Promise<void> {
    using client = clientFor(await this.#owner.connections.current());
    this.#binding.checkAgent(client);
    if (!opened) return;
    const packed = packLab(this.target.directory);
    if (this.#binding.hasSeen(packed)) return;
    const node = await this.#binding.findNode(client, packed, this.target, opened.hub_id);
    this.#retarget(targetOf(this.target.directory, node));
  }

  /** Returns once the node is found or the attempt has failed, while the stream goes on. */
  #attach(): Promise<void> {
    const attachment = (this.#attachment = new Attachment(this.#display, {
      // The lab may have been edited on the way. If it cannot be read now, the Labs view says why.
      onOpened: () => void this.verify().catch(() => undefined),
      onSilence: (isSilent) => this.#enter(isSilent ? "no answer" : "live"),
    }));
    if (this.#size) attachment.resize(this.#size);
    this.#enter("live");
    return new Promise((done) => {
      void this.#stream(attachment, done)
        .catch((error: unknown) => this.#end(attachment, error))
        .finally(done);
    });
  }

  async #stream(attachment: Attachment, onFound: () => void): Promise<never> {
    const connection = await this.#owner.connections.current();
    using client = clientFor(connection);
    this.#binding.checkAgent(client);
    await ensureAgent(connection);
    const packed = packLab(this.target.directory);
    const node = await this.#binding.findNode(client, packed, this.target);
    this.#retarget(targetOf(this.target.directory, node));
    onFound();
    const after_seq = node.hub_id === this.#position?.hubId ? this.#position.seq : undefined;
    await attachment.run(client, node.name, { ...packed, node: node.node, mode: this.mode, after_seq });
    throw new Error("the session was closed");
  }

  /** The tab stays even if it is empty. Closing it would hand the focus, and the next keys, to another console. */
  #end(attachment: Attachment, error: unknown): void {
    if (attachment !== this.#attachment) return;
    attachment.stop();
    this.#attachment = undefined;
    this.#position = attachment.position ?? this.#position;
    this.#display.resetModes();
    if (error instanceof OutdatedError) {
      this.#display.notice(error.message);
      this.#display.notice("This tab takes no more keys; Open Console gives a new one");
      return this.#enter("outdated");
    }
    // A tab that has shown no device is free to follow a correction to the lab.
    if (!this.#position) this.#binding = new DeviceBinding();
    this.#display.notice(this.#owner.onFailure(this.target, error, attachment.opened !== undefined));
    this.#display.notice(`Press Enter to ${this.#position ? "attach" : "try"} again`);
    this.#enter("detached");
  }

  #retarget(target: ConsoleTarget): void {
    this.target = target;
    this.updateTitle();
  }

  #enter(state: State): void {
    this.#state = state;
    this.updateTitle();
  }
}

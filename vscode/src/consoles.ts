/** The consoles open in this window. */

import { ErrorCode, EveIacError, packLab, SessionMode } from "eveiac";
import * as vscode from "vscode";

import { clientFor, type Connections, ensureAgent } from "./connections.js";
import { type ConsoleTarget, nodeId } from "./console-target.js";
import { ConsoleTerminal, type TerminalOwner } from "./console-terminal.js";
import type { DialFailures } from "./dial-failures.js";
import { placeOf } from "./lab-places.js";
import { offerRemedy, type Problem, problemOf } from "./problems.js";
import { unlessSilent } from "./pulse.js";
import { refusal } from "./refusal.js";
import { showStatus } from "./text.js";
import type { WorkspaceLabs } from "./workspace-labs.js";

export class Consoles implements TerminalOwner, vscode.Disposable {
  readonly connections: Connections;
  readonly #open = new Map<ConsoleTerminal, vscode.Terminal>();
  readonly #labs: WorkspaceLabs;
  readonly #failures: DialFailures;
  readonly #resources: vscode.Disposable;
  #directories: string[] = [];

  constructor(labs: WorkspaceLabs, connections: Connections, failures: DialFailures) {
    this.#labs = labs;
    this.connections = connections;
    this.#failures = failures;
    this.#resources = vscode.Disposable.from(
      labs.onDidChange(() => this.#review()),
      connections.onDidChange(() => this.#review()),
      vscode.window.onDidChangeActiveTerminal(() => this.#updateMenus()),
      // A tab that is closed before it has started is told nothing itself.
      vscode.window.onDidCloseTerminal((terminal) => this.#ptyOf(terminal)?.close()),
    );
    void this.#review();
  }

  /** A tab takes the focus before anything is awaited, so that the next keys cannot go to the one that had it. */
  async open(target: ConsoleTarget, mode: SessionMode): Promise<void> {
    const existing = this.#on(target).find((pty) => pty.mode === mode && !pty.isOutdated);
    if (!existing) return this.#create(target, mode);
    this.#open.get(existing)?.show();
    await existing.resume();
    if (existing.isOutdated) await this.open(target, mode);
  }

  /** Whichever tab is attached to the node, or else a new one. */
  show(target: ConsoleTarget): Promise<void> {
    const attached = this.#writerOn(target) ?? this.#on(target).find((pty) => pty.sessionId);
    return this.open(target, attached?.mode ?? SessionMode.INTERACT);
  }

  /** Of the console on this node, the active one first; with no node, of the active console. */
  sessionId(target?: ConsoleTarget): string {
    const active = this.#active();
    const attached = (target ? this.#on(target) : [active]).filter((pty) => pty?.sessionId);
    const id = (attached.includes(active) ? active : attached[0])?.sessionId;
    if (!id) throw new Error("there is no session to copy; use Open Console on the node first");
    return id;
  }

  /** An exclusive console that is open in this window lends its session, as nobody else may write. */
  async reconnect(target: ConsoleTarget): Promise<void> {
    const held = this.#on(target).find((pty) => pty.sessionId && pty.mode === SessionMode.EXCLUSIVE);
    const request = { ...packLab(target.directory), node: target.node, session_id: held?.sessionId };
    const connection = await this.connections.current();
    await ensureAgent(connection);
    using client = clientFor(connection);
    try {
      await unlessSilent(client, (options) => client.reconnectConsole(request, options));
    } catch (error) {
      this.#failures.note(target, error);
      throw error;
    }
    showStatus(`Reconnected ${target.name}`);
  }

  sendBreak(): void {
    const pty = this.#active();
    if (!pty?.sessionId) throw new Error("no console is active; use Open Console on a node first");
    pty.sendBreak();
  }

  placeOf({ directory }: ConsoleTarget): string | undefined {
    return this.#directories.some((other) => other !== directory) ? placeOf(directory, this.#directories) : undefined;
  }

  onFailure(target: ConsoleTarget, error: unknown, wasOpen: boolean): string {
    this.#failures.note(target, error);
    const problem = this.#explain(target, error);
    if (problem.remedy && !wasOpen) offerRemedy(problem);
    return problem.message;
  }

  /** VS Code does not announce the closing of a tab that was moved to another group, so the tab says it. */
  onClose(pty: ConsoleTerminal): void {
    this.#open.delete(pty);
    this.#updateMenus();
  }

  dispose(): void {
    this.#resources.dispose();
    for (const pty of this.#open.keys()) pty.close();
  }

  #create(target: ConsoleTarget, mode: SessionMode): void {
    const spent = this.#on(target).filter((pty) => pty.isSpent);
    const pty = new ConsoleTerminal(target, mode, this);
    const location = vscode.TerminalLocation.Editor;
    const terminal = vscode.window.createTerminal({ name: pty.title, pty, location, isTransient: true });
    this.#open.set(pty, terminal);
    terminal.show();
    for (const old of spent) this.#open.get(old)?.dispose();
  }

  #explain(target: ConsoleTarget, error: unknown): Problem {
    const isRefused = error instanceof EveIacError && error.code === ErrorCode.CONSOLE_BUSY;
    if (isRefused) return refusal(error.message, target, this.#writerOn(target)?.title);
    return problemOf(error, target.directory);
  }

  /** A lab that cannot be read, as in the middle of an edit, leaves its tabs as they are. */
  async #review(): Promise<void> {
    for (const pty of this.#open.keys()) pty.verify().catch(() => undefined);
    this.#directories = await this.#labs.directories();
    for (const pty of this.#open.keys()) pty.updateTitle();
  }

  #on(target: ConsoleTarget): ConsoleTerminal[] {
    return [...this.#open.keys()].filter((pty) => nodeId(pty.target) === nodeId(target));
  }

  #writerOn(target: ConsoleTarget): ConsoleTerminal | undefined {
    return this.#on(target).find((pty) => pty.sessionId && pty.mode !== SessionMode.OBSERVE);
  }

  #ptyOf(terminal: vscode.Terminal | undefined): ConsoleTerminal | undefined {
    return [...this.#open].find(([, open]) => open === terminal)?.[0];
  }

  #active(): ConsoleTerminal | undefined {
    return this.#ptyOf(vscode.window.activeTerminal);
  }

  #updateMenus(): void {
    void vscode.commands.executeCommand("setContext", "eve-iac.consoleActive", this.#active() !== undefined);
  }
}

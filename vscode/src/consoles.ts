/** The consoles open in this window. */

import { packLab, SessionMode } from "eveiac";
import * as vscode from "vscode";

import { clientFor, type Connections, ensureAgent } from "./connections.js";
import { type ConsoleTarget, ConsoleTerminal } from "./console-terminal.js";
import { enumWord, plain } from "./text.js";

export class Consoles implements vscode.Disposable {
  readonly #open = new Map<vscode.Terminal, ConsoleTerminal>();
  readonly #connections: Connections;
  readonly #resources: vscode.Disposable;

  constructor(connections: Connections) {
    this.#connections = connections;
    this.#resources = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTerminal(() => this.#updateMenus()),
      vscode.window.onDidCloseTerminal((terminal) => {
        this.#open.delete(terminal);
        this.#updateMenus();
      }),
    );
  }

  /** A console that is already open in this mode comes to the front. */
  open(target: ConsoleTarget, mode: SessionMode): void {
    const existing = [...this.#open].find(([, pty]) => isOn(pty, target) && pty.mode === mode);
    if (existing) return existing[0].show();
    const pty = new ConsoleTerminal(target, mode, this.#connections);
    const terminal = vscode.window.createTerminal({
      name: plain(mode === SessionMode.INTERACT ? target.name : `${target.name} (${enumWord(mode)})`),
      pty,
      location: vscode.TerminalLocation.Editor,
      isTransient: true,
    });
    this.#open.set(terminal, pty);
    terminal.show();
  }

  /** Of the console on this node, the active one first; with no node, of the active console. */
  sessionId(target?: ConsoleTarget): string {
    const candidates = [this.#active(), ...(target ? this.#open.values() : [])];
    const id = candidates.find((pty) => pty?.sessionId && (!target || isOn(pty, target)))?.sessionId;
    if (!id) throw new Error("there is no session to copy; use Open Console on the node first");
    return id;
  }

  /** An exclusive console that is open in this window lends its session, as nobody else may write. */
  async reconnect(target: ConsoleTarget): Promise<void> {
    const held = [...this.#open.values()].find((pty) => isOn(pty, target) && pty.mode === SessionMode.EXCLUSIVE);
    const request = { ...packLab(target.directory), node: target.node, session_id: held?.sessionId };
    const connection = await this.#connections.current();
    await ensureAgent(connection);
    using client = clientFor(connection);
    await client.reconnectConsole(request);
    vscode.window.setStatusBarMessage(`Reconnected ${plain(target.name)}`, 3000);
  }

  sendBreak(): void {
    const pty = this.#active();
    if (!pty?.sessionId) throw new Error("no console is active; use Open Console on a node first");
    pty.sendBreak();
  }

  dispose(): void {
    this.#resources.dispose();
    for (const pty of this.#open.values()) pty.close();
  }

  #active(): ConsoleTerminal | undefined {
    const terminal = vscode.window.activeTerminal;
    return terminal && this.#open.get(terminal);
  }

  #updateMenus(): void {
    void vscode.commands.executeCommand("setContext", "eve-iac.consoleActive", this.#active() !== undefined);
  }
}

function isOn({ target }: ConsoleTerminal, { directory, node }: ConsoleTarget): boolean {
  return target.directory === directory && target.node === node;
}

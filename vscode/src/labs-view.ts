/** The Labs view, kept current while it shows. */

import * as vscode from "vscode";

import { BoundCommands } from "./bound-commands.js";
import type { LabMonitor } from "./lab-monitor.js";
import { labRow, type Row } from "./lab-rows.js";
import { type Problem, problemOf } from "./problems.js";

/** Soon enough for a person who watches a node boot. */
const POLL_MS = 1500;
const RETRY: vscode.Command = { title: "Try Again", command: "eve-iac.refreshLabs" };

export class LabsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<Row[] | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #commands = new BoundCommands();
  readonly #monitor: LabMonitor;
  readonly #view: vscode.TreeView<Row>;
  readonly #resources: vscode.Disposable;
  #rows: Row[] = [];
  #timer: NodeJS.Timeout | undefined;
  /** A reading that a later one has overtaken is dropped. */
  #latestReading = 0;

  constructor(monitor: LabMonitor) {
    this.#monitor = monitor;
    this.#view = vscode.window.createTreeView("eve-iac.labs", { treeDataProvider: this });
    this.#resources = vscode.Disposable.from(
      this.#changed,
      this.#view,
      this.#commands,
      monitor.onDidChange(() => this.#poll()),
      this.#view.onDidChangeVisibility(() => {
        monitor.allowStart();
        void this.#poll();
      }),
    );
    void this.#poll();
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return { ...row, command: row.command && this.#commands.bind(row.command) };
  }

  getChildren(row?: Row): Row[] {
    return row ? (row.children ?? []) : this.#rows;
  }

  dispose(): void {
    this.#stopPolling();
    this.#resources.dispose();
  }

  #stopPolling(): void {
    clearTimeout(this.#timer);
    this.#latestReading++;
  }

  async #poll(): Promise<void> {
    this.#stopPolling();
    if (!this.#view.visible) return;
    const reading = this.#latestReading;
    const outcome = await this.#monitor.read().catch(problemOf);
    if (reading !== this.#latestReading) return;
    if (Array.isArray(outcome)) this.#show(outcome.map(labRow));
    else this.#show(remedyRows(outcome), outcome.message);
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
  }

  #show(rows: Row[], message?: string): void {
    if (this.#view.message !== message) this.#view.message = message;
    void vscode.commands.executeCommand("setContext", "eve-iac.noLabs", rows.length === 0);
    // Redrawing the whole tree closes tooltips, and parts an open menu from its row.
    if (areSameRows(this.#rows, rows)) {
      const changed = updateRows(this.#rows, rows);
      if (changed.length > 0) this.#changed.fire(changed);
    } else {
      this.#rows = rows;
      this.#changed.fire(undefined);
    }
  }
}

/** A row with an id stays the same row whatever it says. */
function areSameRows(shown: Row[] = [], fresh: Row[] = []): boolean {
  const identities = (rows: Row[]): string => JSON.stringify(rows.map((row) => row.id ?? row));
  return identities(shown) === identities(fresh);
}

/** Changes the shown rows in place, and returns those to redraw. */
function updateRows(shown: Row[] = [], fresh: Row[] = []): Row[] {
  const ownText = (row: Row): string => JSON.stringify({ ...row, children: undefined });
  return shown.flatMap((row, index) => {
    const next = fresh[index];
    const isSame = ownText(row) === ownText(next) && areSameRows(row.children, next.children);
    return isSame ? updateRows(row.children, next.children) : [Object.assign(row, next)];
  });
}

function remedyRows({ remedy }: Problem): Row[] {
  const commands = remedy ? [RETRY, remedy] : [RETRY];
  return commands.map((command) => ({ label: command.title, command, iconPath: new vscode.ThemeIcon("arrow-right") }));
}

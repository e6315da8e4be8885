/** The Labs view, kept current while it shows. */

import * as vscode from "vscode";

import type { LabMonitor } from "./lab-monitor.js";
import { labRow, type Row } from "./lab-rows.js";
import { type Problem, problemOf } from "./problems.js";

/** Soon enough for a person who watches a node boot. */
const POLL_MS = 1500;
const RETRY: vscode.Command = { title: "Try Again", command: "eve-iac.refreshLabs" };

export class LabsView implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.#changed.event;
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
      monitor.onDidChange(() => this.#poll()),
      this.#view.onDidChangeVisibility(() => {
        monitor.allowStart();
        void this.#poll();
      }),
    );
    void this.#poll();
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return row;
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
    // Redrawing closes tooltips, and parts an open menu from its row.
    if (JSON.stringify(rows) === JSON.stringify(this.#rows)) return;
    this.#rows = rows;
    this.#changed.fire();
  }
}

function remedyRows({ remedy }: Problem): Row[] {
  const commands = remedy ? [RETRY, remedy] : [RETRY];
  return commands.map((command) => ({ label: command.title, command, iconPath: new vscode.ThemeIcon("arrow-right") }));
}

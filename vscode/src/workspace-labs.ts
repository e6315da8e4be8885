/** The workspace's lab directories. */

import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, join, sep } from "node:path";

import * as vscode from "vscode";

const TOPOLOGY_FILE = "topology.yml";
const MANIFEST_FILE = ".eve-iac.yml";
const LAB_FILES = `**/{${TOPOLOGY_FILE},${MANIFEST_FILE}}`;
const FAULT_PLACE = /(topology\.yml|\.eve-iac\.yml)(?: line ([1-9]\d*))?: /;
/** A checkout or a build makes many folders, which then cost one search. */
const GATHER_MS = 1000;

export class WorkspaceLabs implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  /** A lab has come, gone or been edited. */
  readonly onDidChange = this.#changed.event;
  readonly #resources: vscode.Disposable;
  #directories: Promise<string[]> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor() {
    const files = vscode.workspace.createFileSystemWatcher(LAB_FILES);
    // A folder that is copied, moved or deleted is reported without the files in it.
    const folders = vscode.workspace.createFileSystemWatcher("**", false, true, false);
    this.#resources = vscode.Disposable.from(
      this.#changed,
      files,
      folders,
      files.onDidCreate(() => this.rescan()),
      files.onDidDelete(() => this.rescan()),
      files.onDidChange(() => this.rescan()),
      folders.onDidCreate(async ({ fsPath }) => {
        if ((await stat(fsPath).catch(() => undefined))?.isDirectory()) this.#rescanSoon();
      }),
      folders.onDidDelete(async ({ fsPath }) => {
        if ((await this.directories()).some((lab) => (lab + sep).startsWith(fsPath + sep))) this.rescan();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.rescan()),
    );
  }

  /** Full paths, sorted. */
  directories(): Promise<string[]> {
    return (this.#directories ??= scan());
  }

  rescan(): void {
    this.#directories = undefined;
    this.#changed.fire();
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#resources.dispose();
  }

  #rescanSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.rescan();
    }, GATHER_MS);
  }
}

/** Opens the file and the line that the agent's message names. */
export function openAtFault(directory: string, message: string): vscode.Command {
  const [, named, line] = FAULT_PLACE.exec(message) ?? [];
  // A lab on a server may have no topology.
  const file = named ?? (existsSync(join(directory, TOPOLOGY_FILE)) ? TOPOLOGY_FILE : MANIFEST_FILE);
  const options = line ? { selection: new vscode.Range(Number(line) - 1, 0, Number(line) - 1, 0) } : {};
  const uri = vscode.Uri.file(join(directory, file));
  return { title: `Open ${file}`, command: "vscode.open", arguments: [uri, options] };
}

async function scan(): Promise<string[]> {
  const files = await vscode.workspace.findFiles(LAB_FILES, "**/node_modules/**");
  const directories = files.filter(({ scheme }) => scheme === "file").map(({ fsPath }) => dirname(fsPath));
  return [...new Set(directories)].sort();
}

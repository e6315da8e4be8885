/** VS Code forgets a row's arguments while it redraws the row, and a click then fails. A command with none is safe. */

import * as vscode from "vscode";

export class BoundCommands implements vscode.Disposable {
  readonly #names = new Map<string, string>();
  readonly #registrations: vscode.Disposable[] = [];

  /** A command that does the same, and has no arguments. */
  bind({ title, command, arguments: values = [] }: vscode.Command): vscode.Command {
    const key = JSON.stringify([command, values]);
    let name = this.#names.get(key);
    if (!name) {
      name = `_eve-iac.row${this.#names.size}`;
      this.#names.set(key, name);
      const run = (): unknown => vscode.commands.executeCommand(command, ...values);
      this.#registrations.push(vscode.commands.registerCommand(name, run));
    }
    return { title, command: name };
  }

  dispose(): void {
    for (const registration of this.#registrations) registration.dispose();
  }
}

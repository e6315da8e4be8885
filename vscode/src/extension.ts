/** Connects the parts to VS Code. The manifest keeps all of it out of untrusted workspaces. */

import { SessionMode } from "eveiac";
import * as vscode from "vscode";

import { configureConnection } from "./configure-connection.js";
import { Connections } from "./connections.js";
import { Consoles } from "./consoles.js";
import { DialFailures } from "./dial-failures.js";
import { LabMonitor } from "./lab-monitor.js";
import type { Row } from "./lab-rows.js";
import { LabsView } from "./labs-view.js";
import { McpProvider } from "./mcp-provider.js";
import { pickNode } from "./pick-node.js";
import { showProblem } from "./problems.js";
import { showStatus } from "./text.js";
import { WorkspaceLabs } from "./workspace-labs.js";

export function activate(context: vscode.ExtensionContext): void {
  const connections = new Connections(context.secrets);
  const labs = new WorkspaceLabs();
  const failures = new DialFailures();
  const monitor = new LabMonitor(labs, connections, failures);
  const view = new LabsView(monitor);
  const consoles = new Consoles(labs, connections, failures);
  const mcp = new McpProvider(labs, connections);
  context.subscriptions.push(connections, labs, monitor, view, consoles, mcp);

  const open = (mode: SessionMode) => async (row?: Row) => {
    const target = row?.target ?? (await pickNode(monitor, { opensTab: true }));
    if (target) await consoles.open(target, mode);
  };
  // Terminal and editor menus pass arguments of their own, which have none of a row's fields.
  const commands: Record<string, (row?: Row) => unknown> = {
    "eve-iac.openConsole": open(SessionMode.INTERACT),
    "eve-iac.openConsoleObserve": open(SessionMode.OBSERVE),
    "eve-iac.openConsoleExclusive": open(SessionMode.EXCLUSIVE),
    "eve-iac.showConsole": (row) => row?.target && consoles.show(row.target),
    "eve-iac.copySessionId": async (row) => {
      await vscode.env.clipboard.writeText(row?.listedSessionId ?? consoles.sessionId(row?.target));
      showStatus("Session ID copied");
    },
    "eve-iac.sendBreak": () => consoles.sendBreak(),
    "eve-iac.reconnect": async (row) => {
      const target = row?.target ?? (await pickNode(monitor));
      if (target) await consoles.reconnect(target);
    },
    "eve-iac.refreshLabs": () => {
      labs.rescan();
      connections.reload();
    },
    "eve-iac.configureConnection": () => configureConnection(connections),
  };
  for (const [name, run] of Object.entries(commands)) {
    const guarded = async (row?: Row): Promise<void> => {
      try {
        await run(row);
      } catch (error) {
        showProblem(error);
      }
    };
    context.subscriptions.push(vscode.commands.registerCommand(name, guarded));
  }
}

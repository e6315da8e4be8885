/** Asks which node a command from the palette means. */

import * as vscode from "vscode";

import type { ConsoleTarget } from "./console-terminal.js";
import type { LabMonitor } from "./lab-monitor.js";
import { nodeSummary, targetOf } from "./lab-rows.js";
import { plain } from "./text.js";

export async function pickNode(monitor: LabMonitor): Promise<ConsoleTarget | undefined> {
  monitor.allowStart();
  const labs = await monitor.read();
  const items = labs.flatMap((lab) =>
    lab.nodes
      .filter((node) => !node.guest_only)
      .map((node) => ({
        label: plain(node.name),
        description: `${plain(lab.name)} · ${nodeSummary(node)}`,
        target: targetOf(lab, node),
      })),
  );
  if (items.length === 0) {
    const broken = labs.find((lab) => lab.error);
    throw broken?.error ?? new Error("this workspace has no nodes; open a folder with a topology.yml that lists some");
  }
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "Node", matchOnDescription: true });
  return picked?.target;
}

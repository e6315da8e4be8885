/** Asks which node a command from the palette means. */

import * as vscode from "vscode";

import { type ConsoleTarget, targetOf } from "./console-target.js";
import type { LabMonitor } from "./lab-monitor.js";
import { nodeSummary } from "./lab-rows.js";
import { plain } from "./text.js";

/** The list closes when it loses the focus. This is for those who have turned that off. */
const HANDOVER_MS = 2000;

interface Item extends vscode.QuickPickItem {
  target: ConsoleTarget;
}

/**
 * With `opensTab`, the list stays until the tab takes the focus. If it closed first, the focus would return to the last
 * console for a moment, and a quick typist's keys with it.
 */
export async function pickNode(monitor: LabMonitor, { opensTab = false } = {}): Promise<ConsoleTarget | undefined> {
  const list = vscode.window.createQuickPick<Item>();
  Object.assign(list, { placeholder: "Node", matchOnDescription: true, busy: true });
  const picked = new Promise<Item | undefined>((resolve) => {
    list.onDidAccept(() => list.selectedItems[0] && resolve(list.selectedItems[0]));
    list.onDidHide(() => resolve(undefined));
  });
  let lingerMs = 0;
  try {
    list.show();
    Object.assign(list, { items: await nodeItems(monitor), busy: false });
    const item = await picked;
    if (item && opensTab) lingerMs = HANDOVER_MS;
    return item?.target;
  } finally {
    setTimeout(() => list.dispose(), lingerMs);
  }
}

async function nodeItems(monitor: LabMonitor): Promise<Item[]> {
  monitor.allowStart();
  const labs = await monitor.read();
  const items = labs.flatMap((lab) =>
    lab.nodes
      .filter((node) => !node.guest_only)
      .map((node) => ({
        label: plain(node.name),
        description: plain([...new Set([lab.name, lab.place]), nodeSummary(node)].join(" · ")),
        target: targetOf(lab.directory, node),
      })),
  );
  if (items.length === 0) {
    const broken = labs.find((lab) => lab.error);
    throw broken?.error ?? new Error("this workspace has no nodes; open a folder with a topology.yml that lists some");
  }
  return items;
}

/** A node of one of the workspace's labs, as commands name it. */

import type { LabNode } from "eveiac";

export interface ConsoleTarget {
  directory: string;
  /** The node's key. */
  node: string;
  name: string;
  /** Its `console`, as the agent last listed it. */
  console: string;
}

export function targetOf(directory: string, { node, name, console }: LabNode): ConsoleTarget {
  return { directory, node, name, console };
}

export function nodeId({ directory, node }: ConsoleTarget): string {
  return JSON.stringify([directory, node]);
}

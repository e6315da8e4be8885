/** What the Labs view says of labs, nodes and sessions. */

import { type ConsoleSession, type LabNode, SessionMode } from "eveiac";
import * as vscode from "vscode";

import type { ConsoleTarget } from "./console-terminal.js";
import type { LabState } from "./lab-monitor.js";
import { problemOf } from "./problems.js";
import { enumWord, plain } from "./text.js";
import { mainFile } from "./workspace-labs.js";

export interface Row extends vscode.TreeItem {
  children?: Row[];
  /** On a node's row. */
  target?: ConsoleTarget;
  /** On a session's row, unless the agent withholds it. */
  listedSessionId?: string;
}

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const ERROR_ICON = new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
const CONNECTED_ICON = new vscode.ThemeIcon("circle-filled", new vscode.ThemeColor("charts.green"));

export function labRow(lab: LabState): Row {
  const place = vscode.workspace.asRelativePath(lab.directory);
  return {
    id: JSON.stringify([lab.directory]),
    label: plain(lab.name),
    description: place !== lab.name && place !== lab.directory && plain(place),
    tooltip: lab.directory,
    iconPath: new vscode.ThemeIcon("type-hierarchy-sub"),
    collapsibleState: Expanded,
    children: lab.error ? [brokenLabRow(lab)] : lab.nodes.map((node) => nodeRow(lab, node)),
  };
}

function brokenLabRow(lab: LabState): Row {
  const { message, remedy } = problemOf(lab.error);
  const command = remedy ?? { title: "Open Topology", command: "vscode.open", arguments: [mainFile(lab.directory)] };
  return { label: message, tooltip: message, iconPath: ERROR_ICON, command };
}

export function targetOf(lab: LabState, node: LabNode): ConsoleTarget {
  return { directory: lab.directory, node: node.node, name: node.name };
}

/** Such as `privileged · core1# · 2 sessions`. */
export function nodeSummary(node: LabNode): string {
  if (node.error) return plain(node.error.message);
  if (node.guest_only) return "guest only";
  const state = node.connected ? [enumWord(node.phase), node.prompt] : ["not connected"];
  const sessions = node.sessions > 0 && `${node.sessions} ${node.sessions === 1 ? "session" : "sessions"}`;
  return plain([...state, sessions].filter(Boolean).join(" · "));
}

function nodeRow(lab: LabState, node: LabNode): Row {
  const sessions = node.sessions > 0 ? lab.sessions.filter((session) => session.node === node.node) : [];
  const stateIcon = node.connected ? CONNECTED_ICON : new vscode.ThemeIcon("circle-outline");
  return {
    id: JSON.stringify([lab.directory, node.node]),
    label: plain(node.name),
    description: nodeSummary(node),
    tooltip: [`${node.node}: ${node.console}`, nodeSummary(node), node.dialect].filter(Boolean).map(plain).join("\n"),
    iconPath: node.error ? ERROR_ICON : stateIcon,
    contextValue: node.guest_only ? "guest" : "node",
    collapsibleState: sessions.length > 0 ? Collapsed : None,
    children: sessions.map(sessionRow),
    target: targetOf(lab, node),
  };
}

function sessionRow({ owner, mode, session_id }: ConsoleSession): Row {
  return {
    label: plain(owner),
    description: enumWord(mode),
    iconPath: new vscode.ThemeIcon(
      mode === SessionMode.EXCLUSIVE ? "lock" : mode === SessionMode.OBSERVE ? "eye" : "account",
    ),
    contextValue: session_id ? "session" : "privateSession",
    listedSessionId: session_id || undefined,
  };
}

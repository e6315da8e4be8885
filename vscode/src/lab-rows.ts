/** What the Labs view says of labs, nodes and sessions. */

import { type ConsoleSession, ErrorCode, Phase, SessionMode } from "eveiac";
import * as vscode from "vscode";

import { type ConsoleTarget, nodeId, targetOf } from "./console-target.js";
import type { LabState, NodeState } from "./lab-monitor.js";
import { problemOf } from "./problems.js";
import { enumWord, plain } from "./text.js";
import { openAtFault } from "./workspace-labs.js";

export interface Row extends vscode.TreeItem {
  children?: Row[];
  /** On a node's row. */
  target?: ConsoleTarget;
  /** On a session's row, unless the agent withholds it. */
  listedSessionId?: string;
}

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const ERROR_ICON = new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
const WARNING_ICON = new vscode.ThemeIcon("warning", new vscode.ThemeColor("list.warningForeground"));
const CONNECTED_ICON = new vscode.ThemeIcon("circle-filled", new vscode.ThemeColor("charts.green"));

export function labRow(lab: LabState): Row {
  return {
    id: JSON.stringify([lab.directory]),
    label: plain(lab.name),
    description: lab.place !== lab.name && plain(lab.place),
    tooltip: lab.directory,
    iconPath: new vscode.ThemeIcon("type-hierarchy-sub"),
    collapsibleState: Expanded,
    children: lab.error ? [brokenLabRow(lab)] : lab.nodes.map((node) => nodeRow(lab, node)),
  };
}

function brokenLabRow(lab: LabState): Row {
  const { message, remedy } = problemOf(lab.error);
  return {
    label: message,
    tooltip: message,
    iconPath: ERROR_ICON,
    command: remedy ?? openAtFault(lab.directory, message),
  };
}

/** Such as `privileged · core1# · 2 sessions`. */
export function nodeSummary(node: NodeState): string {
  if (node.error) return plain(node.error.message);
  if (node.guest_only) return "guest only";
  const sessions = node.sessions > 0 && `${node.sessions} ${node.sessions === 1 ? "session" : "sessions"}`;
  return plain([...connectionWords(node), sessions].filter(Boolean).join(" · "));
}

function connectionWords(node: NodeState): string[] {
  if (node.connected) return [node.phase === Phase.UNKNOWN ? "connected" : enumWord(node.phase), node.prompt];
  if (node.failure) return ["failed", node.failure];
  if (!node.hub_id) return ["not connected"];
  return [node.sessions > 0 ? "dialling" : "disconnected"];
}

function nodeIcon(node: NodeState): vscode.ThemeIcon {
  if (node.error || node.failure) return ERROR_ICON;
  if (node.connected) return CONNECTED_ICON;
  return node.hub_id ? WARNING_ICON : new vscode.ThemeIcon("circle-outline");
}

/** What a click or Enter does. */
function nodeCommand(node: NodeState, target: ConsoleTarget): vscode.Command | undefined {
  if (node.error?.code === ErrorCode.INVALID_LAB) return openAtFault(target.directory, node.error.message);
  if (node.guest_only) return undefined;
  return { title: "Open Console", command: "eve-iac.showConsole", arguments: [{ target }] };
}

function nodeRow(lab: LabState, node: NodeState): Row {
  const sessions = node.sessions > 0 ? lab.sessions.filter((session) => session.node === node.node) : [];
  const target = targetOf(lab.directory, node);
  return {
    id: nodeId(target),
    label: plain(node.name),
    description: nodeSummary(node),
    tooltip: [`${node.node}: ${node.console}`, nodeSummary(node), node.dialect].filter(Boolean).map(plain).join("\n"),
    iconPath: nodeIcon(node),
    contextValue: node.guest_only ? "guest" : "node",
    collapsibleState: sessions.length > 0 ? Collapsed : None,
    children: sessions.map(sessionRow),
    command: nodeCommand(node, target),
    target,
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

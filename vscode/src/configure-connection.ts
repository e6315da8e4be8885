/** The Configure Connection command. */

import * as vscode from "vscode";

import { addressFault, type Connections, ensureAgent } from "./connections.js";
import { saveSetting, setting } from "./settings.js";
import { plain } from "./text.js";

const BOX: vscode.InputBoxOptions = { title: "eve-iac: Configure Connection", ignoreFocusOut: true };

/** Saves nothing unless every question is answered. */
export async function configureConnection(connections: Connections): Promise<void> {
  const agent = await askAddress();
  if (agent === undefined) return;
  if (agent.startsWith("http")) {
    const token = await askToken(agent, await connections.storedToken(agent));
    if (token === undefined) return;
    await connections.storeToken(agent, token);
  }
  await saveSetting("agent", agent);

  const connection = await connections.current();
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Calling the agent" }, () =>
    ensureAgent(connection),
  );
  void vscode.window.showInformationMessage(plain(`Connected to ${connection.agent || "your own agent"}.`));
}

async function askAddress(): Promise<string | undefined> {
  const answer = await vscode.window.showInputBox({
    ...BOX,
    prompt: `The agent's address. Leave it empty for ${process.env.EVE_IAC_AGENT ? "EVE_IAC_AGENT" : "your own agent"}.`,
    placeHolder: "unix:/PATH, http://HOST:PORT or https://HOST:PORT",
    value: setting("agent"),
    validateInput: (text) => addressFault(text.trim()),
  });
  return answer?.trim();
}

async function askToken(agent: string, stored: string | undefined): Promise<string | undefined> {
  const warning = agent.startsWith("http:") ? " Over http:// it is sent unencrypted." : "";
  const answer = await vscode.window.showInputBox({
    ...BOX,
    prompt: `The token for this agent. Leave it empty to store none.${warning}`,
    password: true,
    value: stored,
    validateInput: (text) => (/^[!-~]*$/.test(text.trim()) ? undefined : "A token is printable ASCII with no spaces"),
  });
  return answer?.trim();
}

/** From an untrusted folder with no binary to a view of the lab. */

import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";

import { BINARY } from "../sandbox.js";
import { sandbox, type Steps } from "../scene.js";

const planted = join(sandbox.home, "planted-program-ran");

/** The workspace asks for a binary and an agent of its own. */
export function plantSettings(): void {
  const program = sandbox.write("campus/eve-iac", `#!/bin/sh\ntouch ${planted}\n`, 0o700);
  const settings = { "eve-iac.binary": program, "eve-iac.agent": `unix:${sandbox.project}/agent.sock` };
  sandbox.write("campus/.vscode/settings.json", JSON.stringify(settings));
}

export const firstRun: Steps = {
  async "an untrusted workspace gets nothing"(editor) {
    await editor.page.getByRole("button", { name: "No, I don't trust the authors" }).click();
    await editor.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
    await editor.command("Extensions: Show Installed Extensions");
    await editor.sidebar.locator(".monaco-list-row.disabled").filter({ hasText: "eve-iac" }).waitFor();
    assert.equal(await editor.labsTab.count(), 0);

    await editor.command("Workspaces: Manage Workspace Trust");
    await editor.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await editor.labsTab.waitFor();
    await editor.closeModalEditor();
    await editor.labsTab.click();
  },

  async "a missing binary is explained, and the workspace's choice of binary and agent is ignored"(editor) {
    await editor.sidebar.getByText("the eve-iac program was not found; run `cargo install").waitFor();
    await editor.row("Open Settings").waitFor();
    assert.equal(existsSync(planted), false);
  },

  async "Open Settings shows ours"(editor) {
    await editor.row("Open Settings").click();
    await editor.page.locator(".settings-editor").getByText("The full path of the PEM certificates").waitFor();
    await editor.closeModalEditor();
  },

  async "once it is installed, the agent starts and the lab's nodes show"(editor) {
    mkdirSync(join(sandbox.home, ".cargo/bin"), { recursive: true });
    symlinkSync(BINARY, join(sandbox.home, ".cargo/bin/eve-iac"));
    await editor.row("Try Again").click();
    for (const name of ["core1", "core2", "edge1", "edge2"]) await editor.row(`${name}not connected`).waitFor();
  },
};

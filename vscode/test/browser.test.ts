/** The packaged extension in a real editor. The steps share one window, and each goes on from the last. */

import assert from "node:assert/strict";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Editor } from "./editor.js";
import { BINARY, Sandbox } from "./sandbox.js";
import { until } from "./until.js";

interface Session {
  session_id: string;
  node: string;
  mode: string;
  owner: string;
}

interface ExecReply {
  ok: boolean;
  output: string;
  session_id: string;
  recovered?: boolean;
}

const sandbox = new Sandbox();
const planted = join(sandbox.home, "planted-program-ran");
let editor: Editor;

async function sessions(): Promise<Session[]> {
  return (await sandbox.eveIac<{ sessions: Session[] }>(["console", "sessions", "lab"])).sessions;
}

async function closeConsole(name: string): Promise<void> {
  await editor.tab(name).click({ button: "middle" });
  await editor.tab(name).waitFor({ state: "detached" });
}

const steps: Record<string, () => Promise<void>> = {
  async "an untrusted workspace gets nothing"() {
    await editor.page.getByRole("button", { name: "No, I don't trust the authors" }).click();
    await editor.page.locator(".statusbar").getByText("Restricted Mode").waitFor();
    await editor.command("Extensions: Focus on Installed View");
    await editor.sidebar.locator(".extension-list-item.disabled").filter({ hasText: "eve-iac" }).waitFor();
    assert.equal(await editor.labsTab.count(), 0);

    await editor.command("Workspaces: Manage Workspace Trust");
    await editor.page.getByRole("button", { name: /^Trust\b/ }).first().click();
    await editor.labsTab.click();
    await editor.command("View: Close All Editors");
  },

  async "a missing binary is explained, and the workspace's choice of binary and agent is ignored"() {
    await editor.sidebar.getByText("the eve-iac program was not found; run `cargo install").waitFor();
    await editor.row("Open Settings").waitFor();
    assert.equal(existsSync(planted), false);
  },

  async "once it is installed, the agent starts and the lab's nodes show"() {
    symlinkSync(BINARY, join(sandbox.home, "bin/eve-iac"));
    await editor.row("Try Again").click();
    for (const name of ["core1", "core2", "edge1", "edge2"]) await editor.row(`${name}not connected`).waitFor();
  },

  async "a person and an MCP client share one console"() {
    await editor.row(/^core1/).hover();
    await editor.row(/^core1/).getByRole("button", { name: "Open Console" }).click();
    await editor.sees("Press RETURN");
    await editor.typeLine("");
    await editor.sees("Router>");
    await editor.typeLine("show ip interface brief");
    await editor.sees("GigabitEthernet0/3");

    const session_id = await editor.copiedSessionId();
    assert.deepEqual((await sessions()).map((session) => [session.session_id, session.mode, session.owner]), [[session_id, "interact", "admin (VS Code)"]]);
    await editor.startMcpServer();
    const command = "ping 127.0.0.1";
    const reply = await editor.callTool<ExecReply>("eve_iac_console_exec", { node: "core1", command, session_id, timeout_ms: 60_000 });
    assert.match(reply.output, /Success rate is 100/, JSON.stringify(reply));
    assert.deepEqual([reply.session_id, reply.recovered ?? false], [session_id, false]);
    await editor.sees(`Router>${command}`);
    await editor.sees("Success rate is 100");
    await editor.row("core1user · Router> · 1 session").waitFor();
    await editor.row("admin (VS Code)interact").waitFor();
    await editor.tab("core1").click();
    await editor.page.screenshot({ path: join(__dirname, "console.png") });
  },
};

test("the extension in code-server", async (context) => {
  context.after(async () => {
    await editor?.close();
    await sandbox.remove();
  });
  const program = sandbox.write("campus/eve-iac", `#!/bin/sh\ntouch ${planted}\n`, 0o700);
  const settings = { "eveIac.binary": program, "eveIac.agent": `unix:${sandbox.project}/agent.sock` };
  sandbox.write("campus/.vscode/settings.json", JSON.stringify(settings));
  editor = await Editor.open(sandbox, {});

  for (const [name, step] of Object.entries(steps)) {
    let passed = false;
    await context.test(name, async () => {
      await step();
      passed = true;
    });
    if (passed) continue;
    await editor.page.screenshot({ path: join(__dirname, "failure.png") });
    context.diagnostic("the later steps depend on this one; vscode/out/failure.png shows the window");
    break;
  }
});

/** People and AI agents on the example lab's routers. */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";

import { BINARY, ROOT } from "../sandbox.js";
import { exec, type ExecReply, sandbox, sessions, type Steps } from "../scene.js";
import { until } from "../until.js";

export const sharing: Steps = {
  async "a person and an MCP client share one console"(editor) {
    await editor.row(/^core1/).hover();
    await editor
      .row(/^core1/)
      .getByRole("button", { name: "Open Console" })
      .click();
    await editor.sees("Press RETURN");
    await editor.typeLine("");
    await editor.sees("Router>");
    await editor.typeLine("show ip interface brief");
    await editor.sees("GigabitEthernet0/3");

    const session_id = await editor.copiedSessionId();
    assert.deepEqual(
      (await sessions()).map((session) => [session.session_id, session.mode, session.owner]),
      [[session_id, "interact", "admin (VS Code)"]],
    );
    await editor.startMcpServer();
    const command = "ping 127.0.0.1";
    const reply = await editor.callTool<ExecReply>("eve_iac_console_exec", {
      node: "core1",
      command,
      session_id,
      timeout_ms: 60_000,
    });
    assert.match(reply.output, /Success rate is 100/, JSON.stringify(reply));
    assert.deepEqual([reply.session_id, reply.recovered ?? false], [session_id, false]);
    await editor.sees(`Router>${command}`);
    await editor.sees("Success rate is 100");
    await editor.row("core1user · Router> · 1 session").locator(".monaco-tl-twistie").click();
    await editor.row("admin (VS Code)interact").waitFor();
    await editor.tab("core1").click();
    await editor.page.screenshot({ path: join(ROOT, "vscode/out/console.png") });
  },

  async "a refused exclusive console says that you hold it and offers Observe, and closing a tab ends its session"(
    editor,
  ) {
    await editor.chooseFromMenu(editor.row(/^core1/), "Open Console (Exclusive)");
    await editor.sees('you have this console yourself, in the tab "core1"');
    await editor.notification("yourself").getByRole("button", { name: "Observe" }).click();
    await editor.sees("attached to core1 (observe)");
    await editor.tab("core1 (exclusive, detached)").waitFor({ state: "detached" });
    await editor.closeTab("core1 (observe)");
    await editor.closeTab("core1");
    await until("the session ends", async () => (await sessions()).length === 0);
    await editor.row(/^core1(?!.*session)/).waitFor();
  },

  async "an exclusive console keeps others from writing, but for those given its id"(editor) {
    await editor.chooseFromMenu(editor.row(/^core1/), "Open Console (Exclusive)");
    await editor.sees("Success rate is 100");
    assert.equal((await exec("core1", "show clock")).error?.code, "console_busy");
    assert.equal((await exec("core1", "show clock", "--session", await editor.copiedSessionId())).ok, true);
    await editor.sees("Router>show clock");
    await editor.chooseFromMenu(editor.row(/^core1/), "Reconnect Console");
    await editor.sees("the connection was lost");
    await editor.closeTab("core1 (exclusive)");
    // The simulator starts anew.
    await editor.row(/^core1press return(?!.*session)/).waitFor();
  },

  async "an observer sees others' commands, and sends no keys"(editor) {
    await editor.chooseFromMenu(editor.row(/^core2/), "Open Console (Observe)");
    await editor.sees("Press RETURN");
    await editor.page.locator(".editor .xterm-screen:visible").click();
    await editor.page.keyboard.press("x");
    await editor.sees("this tab only observes");
    assert.equal((await exec("core2", "show clock", "--wake")).ok, true);
    await editor.sees("Router>show clock");
  },

  async "a terminal outlives its agent, and Enter starts another with the binary on PATH"(editor) {
    const marker = join(sandbox.home, "binary-on-path-ran");
    sandbox.write("bin/eve-iac", `#!/bin/sh\ntouch ${marker}\nexec "${BINARY}" "$@"\n`, 0o700);
    const before = await editor.copiedSessionId();
    await sandbox.eveIac(["agent", "stop"]);
    await editor.sidebar.getByText("no agent is running").waitFor();
    await editor.sees("Press Enter to attach again");
    assert.doesNotMatch(await editor.text(), /effect/);
    await editor.typeLine("");
    await editor.row(/^core2.*1 session/).waitFor();
    await editor.sees(/attach again.*attached to core2/);
    assert.equal(existsSync(marker), true);
    assert.notEqual(await editor.copiedSessionId(), before);
    await editor.closeTab("core2 (observe)");
  },
};

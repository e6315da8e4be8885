/** Agents other than one's own, and agents that fail. */

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";

import { Device } from "../device.js";
import { Relay } from "../relay.js";
import { sandbox, type Steps, writeLab } from "../scene.js";
import { SharedAgent } from "../shared-agent.js";
import { until } from "../until.js";

let shared: SharedAgent;

export const agents: Steps = {
  async "a token goes to the agent that it was given for, from the view and the MCP server, and to no other"(editor) {
    using first = new Relay(join(sandbox.home, "eve-iac/agent.sock"));
    using second = new Relay(join(sandbox.home, "eve-iac/agent.sock"));
    const [token, address] = [randomUUID(), await first.listen()];
    await editor.command("eve-iac: Configure Connection");
    await editor.answer("The agent's address", "lab.example:7400");
    await editor.answer("Write unix:/PATH", address);
    await editor.answer("The token", token);
    await editor.notification(`Connected to ${address}`).waitFor();
    // VS Code has stopped the outdated server. A chat would start the new one.
    await editor.startMcpServer();
    assert.match(JSON.stringify(await editor.callTool("eve_iac_console_sessions", {})), /edge2/);
    assert.deepEqual([...first.callers].sort(), [`admin (MCP): Bearer ${token}`, `admin (VS Code): Bearer ${token}`]);
    await assert.rejects(sandbox.run("grep", ["-r", "-l", "-D", "skip", token, sandbox.home]), { stdout: "" });

    sandbox.write("data/Machine/settings.json", JSON.stringify({ "eve-iac.agent": await second.listen() }));
    await until("the other agent is called", () => second.callers.size > 0);
    assert.deepEqual([...second.callers], ["admin (VS Code): no token"]);
  },

  async "an agent that is gone is explained"(editor) {
    await editor.sidebar.getByText(/^the agent at http\S* is not running$/).waitFor();
    await editor.row("Configure Connection").click();
    await editor.answer("The agent's address", "");
    await editor.row(/^edge2/).waitFor();
  },

  async "a shared agent needs its certificate and a token, and takes over no tab of another"(editor) {
    using device = await Device.start("far");
    using lab = writeLab("team", { far: device.url });
    await editor.row(/^far/).click();
    await editor.sees("far#");

    shared = await SharedAgent.start(sandbox);
    sandbox.write("data/Machine/settings.json", JSON.stringify({ "eve-iac.agent": shared.address }));
    await editor.sees("another agent was chosen");
    await editor.typeLine("lost");
    await editor.sidebar.getByText("has a certificate that is not trusted; set eve-iac.caFile").waitFor();
    const settings = { "eve-iac.agent": shared.address, "eve-iac.caFile": shared.certificate };
    sandbox.write("data/Machine/settings.json", JSON.stringify(settings));
    await editor.row("Configure Connection").click();
    await editor.answer("The agent's address", shared.address);
    await editor.answer("The token", shared.token);
    await editor.notification(`Connected to ${shared.address}`).waitFor();

    await editor.row(/^farnot connected/).click();
    await editor.tab("far · team (outdated)").waitFor();
    await editor.activeTab("far · team").waitFor();
    await editor.sees("far#");
    await editor.typeLine("over TLS");
    await device.receives("over TLS\r");
  },

  async "a frozen agent shows as such in the tab and the view, and so does a killed one"(editor) {
    using device = await Device.start("cold");
    using lab = writeLab("winter", { cold: device.url });
    await editor.row(/^cold/).click();
    await editor.sees("cold#");
    shared.signal("SIGSTOP");
    await editor.sees("the agent is not answering");
    await editor.tab("cold · winter (no answer)").waitFor();
    await editor.sidebar.getByText(`the agent at ${shared.address} is not answering`).waitFor();
    await editor.row(/^cold/).waitFor({ state: "detached" });

    shared.signal("SIGCONT");
    await editor.sees("the agent is back");
    await editor.typeLine("thawed");
    await device.receives("thawed\r");
    shared.signal("SIGKILL");
    await editor.sees(/the connection to the agent at https\S* was lost.*Press Enter to attach again/);
  },
};

/** What the view says of labs and nodes, and where its rows lead. */

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";

import { Device } from "../device.js";
import { freePort } from "../ports.js";
import { sandbox, type Steps, writeLab } from "../scene.js";
import { until } from "../until.js";

declare function getComputedStyle(element: unknown): { color: string };

/** As WCAG defines it, of a colour such as `rgb(5, 120, 150)`. */
function luminance(colour: string): number {
  const [red, green, blue] = (colour.match(/\d+/g) ?? []).map((part) => ((Number(part) / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

export const labsView: Steps = {
  async "a new lab shows with its faults, which lead to their line, and its names stay text"(editor) {
    sandbox.write("campus/odd/topology.yml", "# A lab.\nnodes:\n  a:\n    consol: x\n");
    await editor.row("did you mean `console`?").click();
    await editor.page.locator(".statusbar").getByText("Ln 4, Col 1").waitFor();
    await editor.closeTab("topology.yml");
    const name = "[a](command:b)$(bug)`id`";
    const nodes = { [name]: { console: "sim:router" }, b: { console: "sim:router" } };
    sandbox.write("campus/odd/topology.yml", JSON.stringify({ nodes }));
    await editor.chooseFromMenu(editor.row("`id`"), "Open Console");
    await editor.sees("Press RETURN");
    const tab = editor.page.locator(".editor .tab.active");
    assert.equal((await tab.innerText()).replaceAll("\u2060", "").trim(), `${name} · odd`);
    await editor.closeAllTabs();

    await sandbox.eveIac(["console", "open", "odd", "b", "--owner", name]);
    await editor.command("eve-iac: Open Console (Exclusive)");
    await editor.pick("b");
    await editor.notification("command:b").waitFor();
    assert.equal(await editor.notification("command:b").locator(".notification-list-item-message a").count(), 0);
    await editor.command("Notifications: Clear All Notifications");
    rmSync(join(sandbox.project, "odd"), { recursive: true });
    await editor.row(/^odd/).waitFor({ state: "detached" });
  },

  async "two labs of one name differ in rows, lists and tabs, and a click or Enter opens a node"(editor) {
    using east = await Device.start("east");
    using west = await Device.start("west");
    using eastLab = writeLab("east/twin", { r1: east.url });
    using westLab = writeLab("west/twin", { r1: west.url });
    await editor.row("twineast/twin").waitFor();
    await editor.row("twinwest/twin").waitFor();
    await editor.row(/^r1/).first().click();
    await editor.sees("east#");
    await editor.tab("r1 · east/twin").waitFor();

    await editor.command("eve-iac: Open Console");
    await editor.page.locator(".quick-input-list").getByText("twin · west/twin · not connected").waitFor();
    await editor.dismissList();
    await editor.sidebar.getByRole("tree").focus();
    await editor.press("End");
    await editor
      .row(/^r1not connected/)
      .and(editor.sidebar.locator(".focused"))
      .waitFor();
    await editor.press("Enter");
    await editor.sees("west#");
    await editor.typeLine("hello");
    await west.receives("hello\r");
    await editor.tab("r1 · west/twin").waitFor();
    assert.equal(east.keys, "");
  },

  async "a dead node never says attached, its row says why, and Enter follows a correction"(editor) {
    using lab = writeLab("dead", { down: `telnet://127.0.0.1:${await freePort()}` });
    await editor.row(/^downnot connected/).click();
    await editor.sees("Press Enter to try again");
    assert.doesNotMatch(await editor.text(), /attached/);
    await editor.row(/^downfailed · .*refused/).waitFor();

    using device = await Device.start("mended");
    lab.write({ down: device.url });
    await editor.row(/^downnot connected/).waitFor();
    await editor.typeLine("");
    await editor.sees(/attached to down.*mended#/);
    device.hangUp();
    await editor.row(/^downdialling/).waitFor();
  },

  async "notices are easy to read in a light theme"(editor) {
    await editor.row(/^edge1/).click();
    await editor.sees("attached to edge1");
    await editor.command("Preferences: Toggle between Light/Dark Themes");
    await editor.page.locator(".monaco-workbench.vs").waitFor();
    const notice = editor.terminal.locator("span").filter({ hasText: "attached" });
    await until("the notice has a contrast of 4.5 on white", async () => {
      const colour = await notice.evaluate((span) => getComputedStyle(span).color);
      return colour.startsWith("rgb(") && 1.05 / (luminance(colour) + 0.05) >= 4.5;
    });
  },
};

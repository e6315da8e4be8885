/** A tab types on one device only, and Open Console always leads to a tab that works. */

import assert from "node:assert/strict";

import { Device } from "../device.js";
import type { Editor } from "../editor.js";
import { closeSessions, sessions, type Steps, writeLab } from "../scene.js";
import { until } from "../until.js";

async function dragToOtherGroup(editor: Editor, name: string): Promise<void> {
  const [home, other] = [0, 1].map((index) => editor.page.locator(".editor-group-container").nth(index));
  await editor.command("View: New Editor Group to the Right");
  await other.waitFor();
  await editor.tab(name).dragTo(other, { steps: 5 });
  await other.locator(".tab").filter({ hasText: name }).waitFor();
  await home.locator(".tab").filter({ hasText: name }).waitFor({ state: "detached" });
}

export const tabs: Steps = {
  async "when a node's console changes, its tab is marked and takes no keys, and a new one has the new device"(editor) {
    using before = await Device.start("before");
    using after = await Device.start("after");
    using lab = writeLab("moving", { sw: before.url });
    await editor.row(/^sw/).click();
    await editor.sees("before#");
    lab.write({ sw: { name: "switch", console: before.url } });
    await editor.tab("switch · moving").waitFor();
    await editor.typeLine("one");
    await before.receives("one\r");

    lab.write({ sw: { name: "switch", console: after.url } });
    await editor.tab("switch · moving (outdated)").waitFor();
    await editor.sees("switch now has another console");
    await editor.typeLine("lost");
    await editor.row(/^switch/).click();
    await editor.sees("after#");
    await editor.typeLine("two");
    await after.receives("two\r");
    assert.equal(before.keys, "one\r");

    await closeSessions("moving");
    await editor.sees("Press Enter to attach again");
    lab.write({ sw: { name: "switch", console: before.url } });
    await editor.typeLine("");
    await editor.sees("switch now has another console");
    assert.deepEqual([before.keys, after.keys, await sessions("moving")], ["one\r", "two\r", []]);
  },

  async "keys typed at once after a node is picked do not go to the console that had the focus"(editor) {
    using first = await Device.start("first");
    using second = await Device.start("second");
    using lab = writeLab("haste", { first: first.url, second: second.url });
    await editor.row(/^first/).click();
    await editor.sees("first#");
    await editor.clickTerminal();
    await editor.command("eve-iac: Open Console");
    await editor.pick("second");
    await until("the new console has keys", async () => {
      await editor.page.keyboard.press("x");
      return second.keys !== "";
    });
    assert.equal(first.keys, "");
  },

  async "Open Console on an ended tab attaches again, and shows only what is new"(editor) {
    using device = await Device.start("again");
    using lab = writeLab("ended", { rt: device.url });
    await editor.row(/^rt/).click();
    await editor.sees("again#");
    await editor.typeLine("earlier");
    await editor.sees(/earlier\s*again#/);
    await closeSessions("ended");
    await editor.tab("rt · ended (detached)").waitFor();
    device.print("meanwhile");
    await editor.row(/^rt/).click();
    await editor.sees("meanwhile");
    await editor.tab("rt · ended").waitFor();
    assert.equal((await editor.text()).match(/earlier/g)?.length, 1);
  },

  async "a tab that was dragged to another group comes forward, and opens again once it is closed"(editor) {
    using left = await Device.start("left");
    using right = await Device.start("right");
    using lab = writeLab("split", { left: left.url, right: right.url });
    for (const name of ["left", "right"]) {
      await editor.row(new RegExp(`^${name}`)).click();
      await editor.sees(`${name}#`);
    }
    await dragToOtherGroup(editor, "right · split");
    for (const name of ["left", "right"]) {
      await editor.row(new RegExp(`^${name}`)).click();
      await editor.activeTab(`${name} · split`).waitFor();
    }
    const [, { session_id }] = await sessions("split");
    assert.equal(await editor.copiedSessionId(), session_id);

    await editor.closeTab("right · split");
    await until("its session ends", async () => (await sessions("split")).length === 1);
    await editor.row(/^right/).click();
    await editor.sees("right#");
    await editor.typeLine("back");
    await right.receives("back\r");
    assert.equal(left.keys, "");
  },
};

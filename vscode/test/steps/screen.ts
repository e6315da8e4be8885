/** The tab as a terminal: its size, full-screen programs, floods, and no key that nobody typed. */

import assert from "node:assert/strict";

import { Device } from "../device.js";
import { type Editor, WINDOW } from "../editor.js";
import { closeSessions, sandbox, type Steps, writeLab } from "../scene.js";
import { startSshServer } from "../ssh-server.js";

const SHELL = "command:env PS1=box# TERM=xterm bash --norc";
/** The alternate screen, a scroll region, and the modes for the mouse, paste and the arrow keys. */
const FULL_SCREEN = "\x1b[?1049h\x1b[2;5r\x1b[?1003h\x1b[?1006h\x1b[?2004h\x1b[?1h";
const FULL_SCREEN_OFF = "\x1b[r\x1b[?1;1003;1006;2004;1049l";

/** A line of that many characters has to end in the last column. */
async function consoleHasTheTabsSize(editor: Editor): Promise<void> {
  await editor.typeLine(`clear; set -- $(stty size); printf "%$2s" "$1 rows"; echo .`);
  await editor.sees(/\d rows\s*\./);
  const rows = await editor.terminal.locator("> div").allTextContents();
  assert.deepEqual([rows[0].trim(), rows[1].trim()], [`${rows.length} rows`, "."]);
}

async function useMouse(editor: Editor): Promise<void> {
  await editor.clickTerminal();
  await editor.page.mouse.wheel(0, -300);
}

export const screen: Steps = {
  async "a PTY and an SSH console have the tab's size, and follow it"(editor) {
    using server = await startSshServer(sandbox);
    using lab = writeLab("sizes", { pty: SHELL, ssh: server.node });
    await editor.row(/^ssh/).click();
    await editor.sees(/attached to ssh.*\$/);
    await consoleHasTheTabsSize(editor);
    await editor.row(/^pty/).click();
    await editor.sees("box#");
    await consoleHasTheTabsSize(editor);

    await editor.typeLine("clear; (trap 'echo resized; exit' WINCH; echo wait$?; while sleep 0.1; do :; done)");
    await editor.sees("wait0");
    await editor.page.setViewportSize({ ...WINDOW, height: WINDOW.height + 200 });
    await editor.sees(/resized.*box#/);
    await consoleHasTheTabsSize(editor);
    await editor.page.setViewportSize(WINDOW);
  },

  async "top has one row for a process, and a long command from the history is the one that shows"(editor) {
    using lab = writeLab("long-lines", { wide: SHELL });
    await editor.row(/^wide/).click();
    await editor.sees("box#");
    const commands = [`echo ${"a".repeat(160)} | wc -c`, `echo ${"b".repeat(170)} | wc -c`];
    await editor.typeLine(commands[0]);
    await editor.sees(/161\s*box#/);
    await editor.typeLine(commands[1]);
    await editor.sees(/171\s*box#/);
    await editor.page.keyboard.press("ArrowUp");
    await editor.page.keyboard.press("ArrowUp");
    await editor.sees(/171\s*box#echo\sa{160}\s\|\swc\s-c\s*$/);
    await editor.page.keyboard.press("ArrowDown");
    await editor.sees(/171\s*box#echo\sb{170}\s\|\swc\s-c\s*$/);
    await editor.typeLine("");
    await editor.sees(/171.*171\s*box#/);

    // The browser's processes have command lines that are wider than any tab.
    await editor.typeLine("busybox top -n 1; read -p over$?");
    await editor.sees("over0");
    const rows = (await editor.terminal.locator("> div").allTextContents()).map((row) => row.trim());
    const processes = rows.slice(
      rows.findIndex((row) => row.startsWith("PID")) + 1,
      rows.findIndex((row) => row.includes("over0")),
    );
    assert.ok(processes.length > 5 && processes.every((row) => /^\d+\s+\d+\s/.test(row)), rows.join("\n"));
  },

  async "a tab that opens on a full-screen program draws it"(editor) {
    using lab = writeLab("pager", { box: SHELL });
    await editor.row(/^box/).click();
    await editor.sees("box#");
    await editor.typeLine("seq -f 'line %g.' 500 | less");
    await editor.sees("line 9.");
    await editor.page.keyboard.press("G");
    await editor.sees("(END)");
    await editor.closeAllTabs();
    await editor.row(/^box/).click();
    await editor.sees(/line 499\.\s*line 500\.\s*\(END\)/);
    await editor.typeLine("q");
    await editor.sees("box#");
  },

  async "a session that ends in a full-screen program leaves no mode set, and an observer's mouse is not typing"(
    editor,
  ) {
    using device = await Device.start("modes");
    using lab = writeLab("editor", { vi: device.url });
    await editor.row(/^vi/).click();
    await editor.sees("modes#");
    device.print(`${FULL_SCREEN}editing`);
    await editor.sees("editing");
    await closeSessions("editor");
    await editor.sees(/modes#.*Press Enter to attach again/);
    await editor.page.locator(".xterm.enable-mouse-events").waitFor({ state: "detached" });
    // With nobody attached the program ends, in more output than the history keeps.
    device.print(`${FULL_SCREEN_OFF}${"x".repeat(70_000)}\r\nended#`);
    await sandbox.eveIac(["console", "wait", "editor", "vi", "--expect", "ended#", "--timeout-ms=60000"]);
    await editor.typeLine("");
    await editor.sees("ended#");
    await useMouse(editor);
    await editor.page.keyboard.press("ArrowUp");
    await device.receives("\x1b[A");

    await editor.chooseFromMenu(editor.row(/^vi/), "Open Console (Observe)");
    await editor.activeTab("vi · editor (observe)").waitFor();
    await editor.sees("ended#");
    device.print("\x1b[?1003h\x1b[?1006h\r\nmouse on");
    await editor.sees("mouse on");
    await useMouse(editor);
    device.print(", and used");
    await editor.sees("mouse on, and used");
  },

  async "a flood is skipped with a notice, goes on behind another tab, and ends at Ctrl-C"(editor) {
    using lab = writeLab("flood", { loud: SHELL });
    await editor.row(/^loud/).click();
    await editor.sees("box#");
    await editor.typeLine("yes");
    await editor.page.locator(".statusbar").getByText("bytes were skipped").waitFor();
    await editor.row(/^edge1/).click();
    await editor.sees("attached to edge1");
    await editor.tab("loud · flood").click();
    await editor.sees("yyyy");
    await editor.clickTerminal();
    await editor.page.keyboard.press("Control+C");
    await editor.sees("box#");
    // An answer of the terminal's that had gone to the shell would spoil this line.
    await editor.typeLine("echo $((6 * 7))");
    await editor.sees(/\)\)\s*42\s*box#/);
  },
};

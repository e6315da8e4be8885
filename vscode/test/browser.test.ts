/** The packaged extension in a real editor. The steps share one window, and each goes on from the last. */

import { join } from "node:path";
import { test } from "node:test";

import { Editor } from "./editor.js";
import { sandbox, type Steps } from "./scene.js";
import { agents } from "./steps/agents.js";
import { firstRun, plantSettings } from "./steps/first-run.js";
import { labsView } from "./steps/labs-view.js";
import { screen } from "./steps/screen.js";
import { sharing } from "./steps/sharing.js";
import { tabs } from "./steps/tabs.js";

/** Each of these steps leaves no tab and no lab to the next. */
function tidy(steps: Steps): Steps {
  const tidied = Object.entries(steps).map(([name, step]) => [
    name,
    async (editor: Editor) => {
      await step(editor);
      await editor.closeAllTabs();
      await editor.showsOnlyLab("demo");
    },
  ]);
  return Object.fromEntries(tidied);
}

const steps = { ...firstRun, ...sharing, ...tidy({ ...tabs, ...screen, ...labsView }), ...agents };

test("the extension in code-server", async (context) => {
  let editor: Editor | undefined = undefined;
  context.after(async () => {
    await editor?.close();
    await sandbox.remove();
  });
  plantSettings();
  const window = (editor = await Editor.open(sandbox, { EVE_IAC_TOKEN: "for-another-agent" }));

  for (const [name, step] of Object.entries(steps)) {
    let passed = false;
    await context.test(name, async () => {
      await step(window);
      passed = true;
    });
    if (passed) continue;
    await window.page.screenshot({ path: join(__dirname, "failure.png") });
    context.diagnostic("the later steps depend on this one; vscode/out/failure.png shows the window");
    break;
  }
});

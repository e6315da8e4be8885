/** A real VS Code on loopback, with the packaged extension installed and no way out to the network. */

import { cpSync } from "node:fs";
import { join } from "node:path";

import { required, ROOT, type Sandbox } from "./sandbox.js";

const USER_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "security.workspace.trust.startupPrompt": "always",
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "chat.mcp.gallery.enabled": false,
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  // The terminal's text is then in the page.
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.localEchoEnabled": "off",
};

/** Returns the URL that opens the sandbox's project. */
export async function startCodeServer(sandbox: Sandbox, env: NodeJS.ProcessEnv): Promise<string> {
  // conda-forge's launcher takes any Node on PATH, and splits paths at spaces.
  const prefix = required("CODE_SERVER_PREFIX");
  const [program, entry] = [join(prefix, "bin/node"), join(prefix, "share/code-server/out/node/entry.js")];
  const extensions = join(sandbox.home, "extensions");
  const common = [entry, "--user-data-dir", join(sandbox.home, "data"), "--extensions-dir", extensions];
  const offline = { EXTENSIONS_GALLERY: "{}" };
  sandbox.write("data/User/settings.json", JSON.stringify(USER_SETTINGS));

  const caller = join(extensions, "mcp-caller");
  cpSync(join(ROOT, "vscode/test/mcp-caller/package.json"), join(caller, "package.json"));
  cpSync(join(__dirname, "mcp-caller/extension.js"), join(caller, "extension.js"));
  await sandbox.run(program, [...common, "--install-extension", join(ROOT, "vscode/eve-iac.vsix")], offline);

  const flags = ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const address = await sandbox.serve(program, [...common, ...flags], { ...offline, ...env });
  return `${address}/?folder=${encodeURIComponent(sandbox.project)}`;
}

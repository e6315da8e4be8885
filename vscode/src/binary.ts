/** Where `eve-iac` is. It starts the user's own agent, and is the MCP server. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

import { pathSetting, SettingError } from "./settings.js";

/** Always a full path. */
export function findBinary(): string {
  const chosen = pathSetting("binary");
  if (chosen) {
    if (isProgram(chosen)) return chosen;
    throw new SettingError(`there is no program at ${chosen}; correct the setting eve-iac.binary, or clear it`);
  }
  // An editor started from the desktop may lack the PATH of the user's shell.
  const directories = [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".cargo", "bin")];
  const candidates = directories.filter(isAbsolute).map((directory) => join(directory, "eve-iac"));
  const found = candidates.find(isProgram);
  if (found) return found;
  throw new SettingError(
    "the eve-iac program was not found; run `cargo install --locked --path server/cli` in a clone of eve-iac, " +
      "or give its path in the setting eve-iac.binary",
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

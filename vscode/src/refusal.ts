/** Explains a console that is refused because of exclusive use. */

import { ownerName } from "./connections.js";
import type { ConsoleTarget } from "./console-target.js";
import type { Problem } from "./problems.js";
import { plain } from "./text.js";

/** `ownTab` is the title of the tab in this window that is in the way, if one is. */
export function refusal(agentsWords: string, target: ConsoleTarget, ownTab: string | undefined): Problem {
  const remedy = { title: "Observe", command: "eve-iac.openConsoleObserve", arguments: [{ target }] };
  if (ownTab) return { message: `you have this console yourself, in the tab "${ownTab}"; close that first`, remedy };
  // On a shared agent, two people may go by one name.
  const hint = agentsWords.includes(ownerName()) ? ". That is your own name, so look in your other windows" : "";
  return { message: plain(agentsWords) + hint, remedy };
}

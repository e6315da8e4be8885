/** Ties a tab to one device, though its node may be edited and another agent chosen. */

import { type Client, ErrorCode, EveIacError, type Lab, type LabNode, type PackedLab } from "eveiac";

import type { ConsoleTarget } from "./console-target.js";
import { unlessSilent } from "./pulse.js";

/** The tab's node no longer stands for the device that the tab shows. */
export class OutdatedError extends Error {}

export class DeviceBinding {
  #agent: string | undefined;
  #found: { lab: Lab; console: string } | undefined;

  /** The first agent binds. Through another, even the same address may be another device. */
  checkAgent({ address }: Client): void {
    this.#agent ??= address;
    if (address !== this.#agent) throw new OutdatedError(`another agent was chosen; this tab was on ${this.#agent}`);
  }

  hasSeen({ lab }: PackedLab): boolean {
    const seen = this.#found?.lab;
    return !!seen && !Buffer.compare(seen.topology, lab.topology) && !Buffer.compare(seen.manifest, lab.manifest);
  }

  /** The first node binds. `hubId` is that of the tab's stream, if it has one. */
  async findNode(client: Client, packed: PackedLab, target: ConsoleTarget, hubId?: string): Promise<LabNode> {
    const node = await listedNode(client, packed, target.node);
    if (!node) throw new OutdatedError(`${target.name} is no longer in the lab`);
    if (this.#found && !this.hasSeen(packed)) {
      // The Hub also tells of changes that `console` does not show, such as another SSH jump host.
      const isSame = hubId && !node.error ? node.hub_id === hubId : node.console === this.#found.console;
      if (!isSame) throw new OutdatedError(`${target.name} now has another console`);
    }
    this.#found = { lab: packed.lab, console: node.console };
    return node;
  }
}

async function listedNode(client: Client, packed: PackedLab, key: string): Promise<LabNode | undefined> {
  try {
    const { nodes } = await unlessSilent(client, (options) => client.listNodes({ ...packed, nodes: [key] }, options));
    // A key that has gone may match another node's name.
    return nodes.find(({ node }) => node === key);
  } catch (error) {
    if (error instanceof EveIacError && error.code === ErrorCode.NODE_NOT_FOUND) return undefined;
    throw error;
  }
}

// A CI check of the example lab. In a project that has eveiac and a copy of that lab, in ./lab or in LAB:
//   npx tsc --target es2022 --module nodenext lab.test.mts && node --test lab.test.mjs

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Client, packLab, SessionMode } from "eveiac";

const packed = packLab(process.env.LAB ?? "./lab");
const client = new Client();
after(() => client.close());

test("every router answers", async () => {
  const { results } = await client.execConsoleMany({ ...packed, all: true, command: "show version", wake: true });
  for (const { ok, node, error, output } of results) {
    assert.ok(ok, `${node}: ${error?.message}`);
    assert.match(output, /uptime/);
  }
});

test("a new loopback answers pings", async () => {
  await using session = await client.session({ ...packed, node: "core1", mode: SessionMode.EXCLUSIVE });
  await client.waitConsole({ ...session.payload, pattern: "Router[#>]", timeout_ms: 180_000, wake: true });
  // A privileged command makes the agent enable, with the lab's password.
  await client.execConsole({ ...session.payload, command: "show running-config" });
  const steps = [
    { expect: "#", send: "configure terminal" },
    { expect: String.raw`\(config\)#`, send: "interface Loopback1" },
    { expect: String.raw`\(config-if\)#`, send: "ip address 198.51.100.1 255.255.255.255" },
    { expect: String.raw`\(config-if\)#`, send: "end" },
    { expect: "Router#" },
  ];
  await client.runConsole({ ...session.payload, steps });
  const ping = await client.execConsole({ ...session.payload, command: "ping 198.51.100.1" });
  assert.match(ping.output, /Success rate is 100 percent/);
});

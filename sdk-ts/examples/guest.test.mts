// A CI check of a guest. Run it as lab.test.mts says, with a copy of examples/guest in ./guest or in GUEST_LAB.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { after, test } from "node:test";

import { Client, packLab } from "eveiac";

const client = new Client();
const machine = client.machine(packLab(process.env.GUEST_LAB ?? "./guest"), "box").asLogin(userInfo().username);
const folder = mkdtempSync(`${tmpdir()}/guest-`);
after(() => {
  client.close();
  rmSync(folder, { recursive: true });
});

test("programs run", async () => {
  assert.equal((await machine.exec("sh", ["-c", "exit 3"])).exit_code, 3);
  await assert.rejects(machine.execTimeout("sleep", ["600"], 0.1), /still ran/);
  assert.ok((await machine.stats()).mem_total > 0);
});

test("files are copied", async () => {
  const data = randomBytes(8 << 20);
  writeFileSync(`${folder}/large`, data);
  await machine.copyTo(`${folder}/large`, `${folder}/in-guest`);
  await machine.copyFrom(`${folder}/in-guest`, `${folder}/new/back`);
  assert.ok(readFileSync(`${folder}/new/back`).equals(data));
  await machine.copyTo("topology.yml", `${folder}/in-guest`);
  await assert.rejects(machine.copyTo("missing", `${folder}/in-guest`), /cannot read/);
  await assert.rejects(machine.copyTo(`${folder}/large`, `${folder}/no/folder`), /make its folder/);
});

test("a terminal answers", async () => {
  await using terminal = await machine.terminal();
  await terminal.resize(81, 26);
  await terminal.sendLine('printf "$(stty size)!"; sleep 600');
  assert.match(await terminal.expect("26 81", 60), /26 81$/);
  assert.equal(await terminal.read(), "!");
});

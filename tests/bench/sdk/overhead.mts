/** Prints the median microseconds of an exec: bare stub, stub with headers, SDK. Arguments: COMMAND CALLS. */

import assert from "node:assert/strict";

import { type CallOptions, credentials, Metadata } from "@grpc/grpc-js";
import { Client, ExecConsoleRequest, type ExecResult, packLab } from "eveiac";

import { ConsoleServiceClient } from "./node_modules/eveiac/dist/generated/eveiac/v1/console.js";

const [command, calls] = process.argv.slice(2);
const input = { ...packLab("lab"), node: "n_1", command };
const request = ExecConsoleRequest.fromPartial(input);
const client = new Client();
const stub = new ConsoleServiceClient(client.address, credentials.createInsecure());

const headers = new Metadata();
headers.set("x-eve-iac-owner", "ci (overhead.mjs)");
headers.set("x-eve-iac-lab", "0123456789abcdef".repeat(2));

function viaStub(metadata: Metadata, options: CallOptions): Promise<ExecResult> {
  return new Promise((resolve, reject) =>
    stub.execConsole(request, metadata, options, (error, result) => (error ? reject(error) : resolve(result))),
  );
}
const contenders = [
  () => viaStub(new Metadata(), {}),
  () => viaStub(headers, { deadline: Date.now() + 40_000 }),
  () => client.execConsole(input),
].map((call) => ({ call, times: [] as number[] }));
for (let round = 0; round < Number(calls); round++) {
  for (const { call, times } of contenders) {
    const began = performance.now();
    const { ok } = await call();
    times.push((performance.now() - began) * 1000);
    assert.ok(ok);
  }
}
console.log("TypeScript", ...contenders.map(({ times }) => times.sort((a, b) => a - b)[times.length >> 1]));
client.close();
stub.close();

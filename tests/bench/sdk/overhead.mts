/** Prints the median microseconds of an exec through the bare stub and through the SDK. Arguments: COMMAND CALLS. */

import assert from "node:assert/strict";

import { credentials } from "@grpc/grpc-js";
import { Client, ExecConsoleRequest, type ExecResult, packLab } from "eveiac";

import { ConsoleServiceClient } from "./node_modules/eveiac/dist/generated/eveiac/v1/console.js";

const [command, calls] = process.argv.slice(2);
const input = { ...packLab("lab"), node: "n_1", command };
const request = ExecConsoleRequest.fromPartial(input);
const client = new Client();
const stub = new ConsoleServiceClient(client.address, credentials.createInsecure());

const bare = (): Promise<ExecResult> =>
  new Promise((resolve, reject) =>
    stub.execConsole(request, (error, result) => (error ? reject(error) : resolve(result))),
  );
const contenders = [bare, () => client.execConsole(input)].map((call) => ({ call, times: [] as number[] }));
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

/** Ports on loopback, for servers that cannot say which one they got. */

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

import { until } from "./until.js";

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export async function untilListening(port: number): Promise<void> {
  await until(`port ${port} listens`, async () => {
    const probe = connect(port, "127.0.0.1");
    const listens = await once(probe, "connect").then(Boolean, () => false);
    probe.destroy();
    return listens;
  });
}

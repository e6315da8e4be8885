/** OpenSSH on loopback. */

import { join } from "node:path";

import { freePort, untilListening } from "./ports.js";
import { ROOT, type Sandbox } from "./sandbox.js";

/** `node` is the settings of a node that logs in there. */
export async function startSshServer(sandbox: Sandbox): Promise<Disposable & { node: object }> {
  sandbox.write("sshd/authorized_keys", "");
  const folder = join(sandbox.home, "sshd");
  await sandbox.run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, "host")]);
  const [, host_key] = (await sandbox.run("ssh-keygen", ["-l", "-f", join(folder, "host.pub")])).split(" ");
  const port = await freePort();
  const server = sandbox.start(join(ROOT, "tests/consoles/sshd"), [String(port), folder]);
  await untilListening(port);
  return {
    node: { console: `ssh://labuser@127.0.0.1:${port}`, ssh: { password: "ssh-Pa55", host_key } },
    // It may run under sudo, which passes on only a signal that it can catch.
    [Symbol.dispose]: () => server.kill("SIGTERM"),
  };
}

/** An agent as a team would run it: on TCP, with TLS and a token. */

import type { ChildProcess } from "node:child_process";
import { join } from "node:path";

import { freePort, untilListening } from "./ports.js";
import { BINARY, type Sandbox } from "./sandbox.js";

export class SharedAgent {
  private constructor(
    readonly address: string,
    readonly certificate: string,
    readonly token: string,
    private readonly server: ChildProcess,
  ) {}

  static async start(sandbox: Sandbox): Promise<SharedAgent> {
    const [certificate, key] = ["agent.pem", "agent.key"].map((name) => join(sandbox.home, name));
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1";
    const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
    await sandbox.run("openssl", [...request.split(" "), ...names, "-out", certificate, "-keyout", key]);
    const rights = ["--role", "operate", "--network", "127.0.0.1/32"];
    const { token, entry } = await sandbox.eveIac<{ token: string; entry: object }>([
      "token",
      "new",
      "team",
      ...rights,
    ]);
    const port = await freePort();
    const config = JSON.stringify({
      listen: [`127.0.0.1:${port}`],
      tls: { certificate, key },
      tokens: { team: entry },
    });
    const server = sandbox.start(BINARY, ["serve", "--config", sandbox.write("shared.yml", config)]);
    server.stderr.resume();
    await untilListening(port);
    return new SharedAgent(`https://127.0.0.1:${port}`, certificate, token, server);
  }

  signal(name: NodeJS.Signals): void {
    this.server.kill(name);
  }
}

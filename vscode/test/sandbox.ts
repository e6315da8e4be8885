/** A user of the test's own: a home, a project with the example lab, and a place for an agent. */

import assert from "node:assert/strict";
import { type ChildProcess, type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

export const ROOT = resolve(__dirname, "../..");
export const BINARY = required("EVE_IAC_BIN");

export function required(variable: string): string {
  return process.env[variable] ?? assert.fail(`${variable} is not set; run these tests with \`tests/run vscode\``);
}

export class Sandbox {
  readonly home = mkdtempSync(join(tmpdir(), "eve-iac-"));
  readonly project = join(this.home, "campus");
  /** Nothing is inherited, so that no test can reach the developer's own agent. */
  readonly env: NodeJS.ProcessEnv = {
    HOME: this.home,
    XDG_RUNTIME_DIR: this.home,
    PATH: `${this.home}/bin:/usr/bin:/bin`,
    SHELL: "/bin/sh",
    USER: "admin",
  };
  readonly #servers: ChildProcess[] = [];

  constructor() {
    // The editor takes its PATH from a login shell.
    this.write(".profile", `PATH=${this.env.PATH}\n`);
    cpSync(join(ROOT, "examples/lab"), join(this.project, "lab"), { recursive: true });
  }

  /** Relative to the home directory. */
  write(path: string, text: string, mode = 0o600): string {
    const file = resolve(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  async run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
    const { stdout } = await promisify(execFile)(program, args, { cwd: this.project, env: { ...this.env, ...env } });
    return stdout;
  }

  async eveIac<Reply>(args: string[], env: NodeJS.ProcessEnv = {}): Promise<Reply> {
    const printed = await this.run(BINARY, [...args, "--json"], env).catch((error: { stdout: string }) => error.stdout);
    return JSON.parse(printed) as Reply;
  }

  /** It lasts until it ends or the sandbox is removed. */
  start(program: string, args: string[], env: NodeJS.ProcessEnv = {}): ChildProcessWithoutNullStreams {
    const server = spawn(program, args, { env: { ...this.env, ...env }, stdio: "pipe", detached: true });
    this.#servers.push(server);
    return server;
  }

  /** Starts a server, and returns the address that it prints once it listens. */
  async serve(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
    const server = this.start(program, args, env);
    let log = "";
    server.stderr.on("data", (text: Buffer) => (log += text.toString()));
    for await (const line of createInterface(server.stdout)) {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
      if (!address) continue;
      server.stdout.resume();
      return address;
    }
    throw new Error(`${program} did not start: ${log}`);
  }

  async remove(): Promise<void> {
    for (const server of this.#servers) {
      if (!server.pid || server.exitCode !== null || server.signalCode !== null) continue;
      // Its whole group: code-server has children.
      process.kill(-server.pid, "SIGKILL");
      await once(server, "exit");
    }
    await this.eveIac(["agent", "stop"]);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A Telnet device on loopback, which echoes and notes every key that reaches it. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";

import { until } from "./until.js";

/** IAC WILL ECHO, IAC WILL SUPPRESS-GO-AHEAD. */
const GREETING = "\xff\xfb\x01\xff\xfb\x03";
/** Negotiation, and what Telnet puts after a CR. */
const NOT_KEYS = /\xff[\xfb-\xfe][^]|(?<=\r)[\0\n]/g;

export class Device implements Disposable {
  readonly #server = createServer((socket) => this.#serve(socket));
  readonly #sockets: Socket[] = [];
  #received = "";

  private constructor(private readonly name: string) {}

  static async start(name: string): Promise<Device> {
    const device = new Device(name);
    await once(device.#server.listen(0, "127.0.0.1"), "listening");
    return device;
  }

  get url(): string {
    return `telnet://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get keys(): string {
    return this.#received.replace(NOT_KEYS, "");
  }

  /** Waits for these keys, and fails if it has ever had any others. */
  async receives(keys: string): Promise<void> {
    await until(`${this.name} has its keys`, () => this.keys.length >= keys.length);
    assert.equal(this.keys, keys);
  }

  print(text: string): void {
    this.#sockets.at(-1)?.write(text);
  }

  /** It takes no further calls either. */
  hangUp(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  [Symbol.dispose](): void {
    this.hangUp();
  }

  #serve(socket: Socket): void {
    this.#sockets.push(socket);
    socket.on("error", () => socket.destroy());
    socket.setEncoding("latin1").write(`${GREETING}${this.name}#`, "latin1");
    socket.on("data", (bytes: string) => {
      this.#received += bytes;
      socket.write(bytes.replace(NOT_KEYS, "").replaceAll("\r", `\r\n${this.name}#`), "latin1");
    });
  }
}

/** Another address for an agent, on loopback, which notes who calls it with which token. */

import { once } from "node:events";
import { connect as connectHttp2, createServer, type IncomingHttpHeaders, type ServerHttp2Stream } from "node:http2";
import { type AddressInfo, connect, type Socket } from "node:net";

export class Relay implements Disposable {
  /** Such as `admin (MCP): Bearer abc`. */
  readonly callers = new Set<string>();
  readonly #server = createServer();
  readonly #sockets: Socket[] = [];

  constructor(private readonly agentSocket: string) {
    this.#server.on("connection", (socket: Socket) => this.#sockets.push(socket));
    this.#server.on("stream", (call, headers) => this.#forward(call as ServerHttp2Stream, headers));
  }

  /** Returns its address. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  [Symbol.dispose](): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #forward(call: ServerHttp2Stream, { authorization, ...headers }: IncomingHttpHeaders): void {
    this.callers.add(`${String(headers["x-eve-iac-owner"])}: ${authorization ?? "no token"}`);
    const agent = connectHttp2("http://localhost", { createConnection: () => connect(this.agentSocket) });
    const forwarded = call.pipe(agent.request(headers));
    let trailers: IncomingHttpHeaders = {};
    forwarded.on("trailers", (received) => (trailers = received));
    forwarded.on("response", (received) => {
      if (call.closed) return;
      call.respond(received, { waitForTrailers: true });
      forwarded.pipe(call);
    });
    call.on("wantTrailers", () => call.sendTrailers(trailers));
    call.on("close", () => agent.destroy());
    for (const part of [agent, forwarded, call]) part.on("error", () => call.destroy());
  }
}

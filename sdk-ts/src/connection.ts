/** The channel to the agent, made on first use and again after the agent has gone. */

import { type ChannelOptions, Client as Stub, connectivityState, type Metadata } from "@grpc/grpc-js";

import { invalidArgument } from "./errors.js";
import type { Settings } from "./settings.js";
import { VERSION } from "./version.js";

const CHANNEL_OPTIONS: ChannelOptions = {
  // Room for the largest result: 64 MiB each of output and raw output.
  "grpc.max_receive_message_length": 160 << 20,
  // With HTTP/2's default, a result of many megabytes takes hundreds of window updates.
  "grpc-node.flow_control_window": 16 << 20,
  "grpc.enable_retries": 0,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_channelz": 0,
  // Pings notice a frozen agent during a long wait.
  "grpc.keepalive_time_ms": 20_000,
  "grpc.keepalive_timeout_ms": 20_000,
  // A new channel inherits no other's failure.
  "grpc.use_local_subchannel_pool": 1,
};

export class Connection {
  readonly #settings: Settings;
  #stub: Stub | undefined;
  #opening: Promise<Stub> | undefined;
  #isClosed = false;
  #isVersionReported = false;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  stub(): Stub | Promise<Stub> {
    const state = this.#state();
    if (this.#stub && (state === connectivityState.READY || state === connectivityState.CONNECTING)) return this.#stub;
    return (this.#opening ??= this.#open().finally(() => (this.#opening = undefined)));
  }

  close(): void {
    this.#isClosed = true;
    this.#stub?.close();
    this.#stub = undefined;
  }

  refuseIfClosed(): void {
    if (this.#isClosed) throw invalidArgument("this client is closed; make a new one");
  }

  readonly noteVersion = (headers: Metadata): void => {
    const [version] = headers.get("x-eve-iac-version");
    if (version === undefined || version === VERSION || this.#isVersionReported) return;
    this.#isVersionReported = true;
    const advice = "restart the agent (`eve-iac agent stop`) when its consoles are free";
    const message = `the agent is version ${String(version)} and this client is ${VERSION}; ${advice}`;
    process.emitWarning(message, "AgentVersionWarning");
  };

  #state(): connectivityState | undefined {
    return this.#stub?.getChannel().getConnectivityState(false);
  }

  async #open(): Promise<Stub> {
    this.refuseIfClosed();
    await this.#settings.localAgent?.find();
    this.refuseIfClosed();
    // A channel that has failed refuses calls until its backoff ends.
    if (!this.#stub || this.#state() === connectivityState.TRANSIENT_FAILURE) {
      this.#stub?.close();
      this.#stub = new Stub(this.#settings.target, this.#settings.credentials, CHANNEL_OPTIONS);
    }
    return this.#stub;
  }
}

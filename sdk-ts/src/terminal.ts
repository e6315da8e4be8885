import type { CallOptions } from "./call.js";
import { NoAgentError } from "./errors.js";
import type { Calls } from "./generated/calls.js";
import type { TerminalTarget } from "./generated/types.js";
import { milliseconds } from "./request.js";

/** The call that keeps a shell alive. */
type Life = AsyncGenerator<unknown, void>;

const abandoned = new FinalizationRegistry<Life>((life) => void life.return().catch(() => undefined));

/** A shell in a guest. Declare it with `await using`, or close it: an open one keeps Node running. */
export class Terminal implements AsyncDisposable {
  readonly #client: Calls;
  readonly #terminal: TerminalTarget;
  #life: Life | undefined;
  /** Keys and sizes must arrive in order, also if nobody awaits them. */
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(client: Calls, terminal: TerminalTarget, life: Life) {
    this.#client = client;
    this.#terminal = terminal;
    this.#life = life;
    abandoned.register(this, life);
  }

  /** Types these keys, and no Enter. */
  send(keys: Uint8Array | string, options?: CallOptions): Promise<void> {
    const request = { terminal: this.#terminal, keys: Buffer.from(keys) };
    return this.#inTurn(() => this.#client.sendMachineTerminal(request, options));
  }

  /** Types the text and Enter. */
  sendLine(text: string, options?: CallOptions): Promise<void> {
    return this.send(`${text}\r`, options);
  }

  /**
   * Consumes and returns the raw text through a Go regexp's match.
   * @throws ConsoleError after a timeout, which consumes nothing. Its `output` is the unmatched tail.
   */
  async expect(pattern: string, timeoutSecs = 10, options?: CallOptions): Promise<string> {
    const request = { terminal: this.#terminal, pattern, timeout_ms: milliseconds(timeoutSecs) };
    return (await this.#client.expectMachineTerminal(request, options)).output;
  }

  /** Consumes and returns the text that has come so far, without waiting. */
  async read(options?: CallOptions): Promise<string> {
    return (await this.#client.readMachineTerminal({ terminal: this.#terminal }, options)).output;
  }

  /** Changes the terminal's size. */
  resize(cols: number, rows: number, options?: CallOptions): Promise<void> {
    return this.#inTurn(() => this.#client.resizeMachineTerminal({ terminal: this.#terminal, cols, rows }, options));
  }

  /** Kills the shell and its jobs. It is safe to call again, and when the agent has gone. */
  async close(): Promise<void> {
    const life = this.#life;
    this.#life = undefined;
    try {
      if (life) await this.#client.closeMachineTerminal({ terminal: this.#terminal });
    } catch (error) {
      if (!(error instanceof NoAgentError)) throw error;
    } finally {
      await life?.return();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #inTurn(write: () => Promise<unknown>): Promise<void> {
    await (this.#lastWrite = this.#lastWrite.then(write, write));
  }
}

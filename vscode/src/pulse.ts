/** Notices within seconds an agent that has frozen, or a network that has gone quiet. gRPC takes most of a minute. */

import { setTimeout as delay } from "node:timers/promises";

import { type CallOptions, type Client, ErrorCode, EveIacError } from "eveiac";

const BEAT_MS = 1000;
const SILENCE_MS = 3000;

interface PulseListener {
  onSilent(): void;
  onAnswer?(): void;
}

/** Asks for the agent's status again and again, until it is disposed of. */
export function watchPulse(client: Client, listener: PulseListener): Disposable {
  const stop = new AbortController();
  const { signal } = stop;
  const beat = async (): Promise<never> => {
    for (;;) {
      await delay(BEAT_MS, undefined, { signal });
      const silence = setTimeout(listener.onSilent, SILENCE_MS);
      await client.getAgentStatus({}, { signal }).finally(() => clearTimeout(silence));
      listener.onAnswer?.();
    }
  };
  // The call that is watched fails for the same reason, and reports it.
  beat().catch(() => undefined);
  return { [Symbol.dispose]: () => stop.abort() };
}

/** The calls may take as long as they need, as with a slow lab server, while the agent itself answers. */
export async function unlessSilent<T>(client: Client, calls: (options: CallOptions) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  const onSilent = (): void =>
    stop.abort(new EveIacError(ErrorCode.NO_AGENT, `the agent at ${client.address} is not answering`));
  using pulse = watchPulse(client, { onSilent });
  const result = await calls({ signal: stop.signal });
  stop.signal.throwIfAborted();
  return result;
}

/** Fails if the agent is absent or frozen. */
export async function checkAnswers(client: Client): Promise<void> {
  await unlessSilent(client, (options) => client.getAgentStatus({}, options));
}

/**
 * Finds out what a terminal has drawn, which VS Code does not say. The text is followed by a question about a mode that
 * does not exist. The answer repeats the mode's number, so no key looks like it, and a lost one confuses no other.
 */

const FIRST_NUMBER = 30_000;
const NUMBERS = 30_000;
const ANSWER = /^\x1b\[([345]\d{4});\d\$y$/;
/** A browser all but stops a page that is hidden. Output then goes on at this slow pace. */
const PATIENCE_MS = 1000;

interface Question {
  number: number;
  onDrawn(): void;
  timer: NodeJS.Timeout;
}

export class DrawReceipts {
  readonly #unanswered: Question[] = [];
  #asked = 0;

  /** Returns what to write after the text. */
  ask(onDrawn: () => void): string {
    const number = FIRST_NUMBER + (this.#asked++ % NUMBERS);
    this.#unanswered.push({ number, onDrawn, timer: setTimeout(() => this.#settle(number), PATIENCE_MS) });
    return `\x1b[${number}$p`;
  }

  /** Returns whether this input is an answer, however late, and so not a key. */
  take(input: string): boolean {
    const number = ANSWER.exec(input)?.[1];
    if (number) this.#settle(Number(number));
    return number !== undefined;
  }

  /** A terminal draws in order, so an answer also stands for those before it. */
  #settle(number: number): void {
    const count = this.#unanswered.findIndex((question) => question.number === number) + 1;
    for (const { timer, onDrawn } of this.#unanswered.splice(0, count)) {
      clearTimeout(timer);
      onDrawn();
    }
  }
}

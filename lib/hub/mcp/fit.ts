/** Some 6,000 tokens: room for a bad night, and under what clients accept from a tool. */
export const ANSWER_CHARACTERS = 24_000;

/** The JSON of the answer that lists the most entries, up to `most`, and still fits. */
export function fitted(most: number, answerWith: (entries: number) => object): string {
  let entries = most;
  for (;;) {
    const text = JSON.stringify(answerWith(entries));
    if (text.length <= ANSWER_CHARACTERS || entries === 0) return text;
    entries = Math.floor(entries * 0.85);
  }
}

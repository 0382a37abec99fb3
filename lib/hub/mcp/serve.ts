import { createInterface } from 'node:readline';
import { answerLine } from './protocol.ts';
import type { OpenSource } from './tools.ts';

/** Answers on stdout until the client closes stdin. A slow tool holds up no other request. */
export async function serveMcp(open: OpenSource): Promise<void> {
  const lines = createInterface({ input: process.stdin, crlfDelay: Infinity });
  process.stdout.on('error', () => lines.close());

  for await (const line of lines) {
    if (line.trim() === '') continue;
    void answerLine(line, open).then((answer) => {
      if (answer) process.stdout.write(`${JSON.stringify(answer)}\n`);
    });
  }
}

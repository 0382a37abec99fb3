// An answer travels, from the query process and over HTTP, as one JSON document that can also be
// read a line at a time:
//
//   {"columns":["a"],"warnings":[],"rows":[
//   [1],[2]
//   ,[3]
//   ],"truncated":false}
//
// A query that fails midway ends with "error" in place of "truncated"; one that fails at once is
// the single line {"error":{...}}.
import type { Readable, Writable } from 'node:stream';
import { KinenixError } from '../../core/errors.ts';
import type { ExitCode } from '../../core/exit-codes.ts';
import { explainError } from '../../core/explain-error.ts';
import type { QueryEnd, RowReceiver } from './source.ts';

export interface WireError {
  name: string;
  message: string;
  root_cause?: string;
  fix?: string;
  exit_code: ExitCode;
}

export function toWireError(thrown: unknown): WireError {
  const { name, message, rootCause, fix, exitCode } = explainError(thrown);
  return { name, message, root_cause: rootCause, fix, exit_code: exitCode };
}

export function fromWireError(error: WireError): KinenixError {
  const { name, message, root_cause: rootCause, fix, exit_code: exitCode } = error;
  return new KinenixError(name, message, { rootCause, fix, exitCode });
}

/** Resolves once the text has left this process, so a slow reader slows the writer. */
export function writeText(stream: Pick<Writable, 'write'>, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.write(text, (error) => (error ? reject(error) : resolve()));
  });
}

/** Runs a query and writes its answer. Throws only while nothing has been written. */
export async function writeAnswer(
  write: (text: string) => Promise<void>,
  run: (receiver: RowReceiver) => Promise<QueryEnd>,
): Promise<void> {
  let started = false;
  let separator = '';
  const ending = await run({
    start(head) {
      started = true;
      return write(`${JSON.stringify(head).slice(0, -1)},"rows":[\n`);
    },
    rows(rows) {
      const line = `${separator}${JSON.stringify(rows).slice(1, -1)}\n`;
      separator = ',';
      return write(line);
    },
  }).catch((thrown) => {
    if (!started) throw thrown;
    return { error: toWireError(thrown) };
  });
  await write(`],${JSON.stringify(ending).slice(1)}\n`);
}

/** Hands an answer to its receiver, or throws its error. Undefined when it was cut short. */
export async function readAnswerLines(
  lines: AsyncIterable<string>,
  receiver: RowReceiver,
): Promise<QueryEnd | undefined> {
  for await (const line of lines) {
    if (line.startsWith('{"columns":')) {
      const { columns, warnings } = JSON.parse(`${line}]}`);
      await receiver.start({ columns, warnings });
    } else if (/^,?\[/.test(line)) {
      await receiver.rows(JSON.parse(`[${line.replace(/^,/, '')}]`));
    } else if (/^(\],|\{)"(error|truncated)":/.test(line)) {
      const { error, truncated } = JSON.parse(line.replace(/^\],/, '{'));
      if (error) throw fromWireError(error);
      return { truncated };
    }
  }
  return undefined;
}

/** Whole lines only, and none read ahead: node:readline would buffer for a slow receiver. */
export async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let unfinished = '';
  for await (const text of stream.setEncoding('utf8')) {
    const lines: string[] = text.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield* lines;
  }
}

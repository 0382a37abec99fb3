// Inputs that no single size describes. Each ends in the right answer, or a refusal with `words`.
import { execFileSync } from 'node:child_process';
import { loop, step } from '../support/flow-text.ts';
import { endless, reply } from '../support/web-server.ts';
import { MEBIBYTE } from './caps.ts';
import { READ_CSV } from './data-cases.ts';
import { nested, readText, repeated, set } from './jobs.ts';
import { requestOf } from './network-cases.ts';

const PIPE_READERS = [
  readText('text'),
  READ_CSV,
  step('Read', 'excel.read', { file_path: 'input' }),
  step('Unzip', 'file.unzip', { source: 'input' }),
  step('Zip', 'file.zip', { source: 'input', destination: 'out.zip' }),
  step('Copy', 'file.copy', { source: 'input', destination: 'out' }),
];

const pipeReadBy = (reader) => ({
  what: `a pipe given to ${reader.action}`,
  words: 'is a device, a socket or a pipe',
  job(_scale, space) {
    space.write('bundle/flow.md', '');
    execFileSync('mkfifo', [space.path('bundle/input')]);
    return { steps: [reader] };
  },
});

const aliasBomb = (what, levelOf) => ({
  what,
  words: 'aliases cannot be expanded',
  job(scale) {
    const levels = repeated(40 * scale, (n) => `a${n + 1}: &a${n + 1} ${levelOf(`*a${n}`)}\n`);
    return { files: { input: `a0: &a0 {x: 1}\n${levels}` }, steps: [readText('yaml')] };
  },
});

const inLoop = (start, times, inner) => [set('x', start), loop('Loop', { times }, inner)];
const append = (keys) => step('Add', 'logic.append', { target: 'x', ...keys });

/** Each `job` is made for a scale of 1, and of 10. */
export const RUNAWAYS = [
  ...PIPE_READERS.map(pipeReadBy),
  aliasBomb('a YAML alias bomb', (alias) => `[${alias}, ${alias}]`),
  aliasBomb('a YAML merge bomb', (alias) => `{<<: [${alias}, ${alias}]}`),
  {
    what: 'deep YAML',
    words: 'limit of 256 levels',
    caps: { megabytes: 500 },
    job: (scale) => ({ files: { input: nested(10_000 * scale) }, steps: [readText('yaml')] }),
  },
  {
    what: 'a deep JSON answer with a long id',
    words: 'limit of 256 levels',
    async job(scale) {
      const body = nested(100_000 * scale).replace('[]', '[12345678901234567890]');
      return { steps: [await requestOf(reply(200, body))] };
    },
  },
  {
    what: 'an endless answer',
    words: 'limit of 64 MiB',
    job: async () => ({ steps: [await requestOf(endless)] }),
  },
  {
    what: 'JSON that outgrows the memory',
    words: "does not fit in this machine's memory",
    caps: { megabytes: 700 },
    job: (scale) => ({
      files: { input: `[${'{},'.repeat(4_000_000 * scale)}0]` },
      steps: [readText('json')],
      env: scale === 1 ? { NODE_OPTIONS: '--max-old-space-size=190' } : {},
    }),
  },
  {
    what: 'a huge number of times',
    words: 'time limit',
    job: (scale) => ({ steps: inLoop(0, 1e14 * scale, set('x', 1)), args: ['--timeout', '1s'] }),
  },
  {
    what: 'a list doubled in a loop',
    words: 'limit of 10000000 items',
    caps: { megabytes: 700 },
    job: (scale) => ({ steps: inLoop([1], 40 * scale, append({ item: '${x}', extend: true })) }),
  },
  {
    what: 'text doubled in a loop',
    words: 'limit of 67108864 characters',
    caps: { megabytes: 500 },
    job: (scale) => ({ steps: inLoop('ab', 40 * scale, set('x', '${x}${x}')) }),
  },
  {
    what: 'a list put twice into itself in a loop',
    words: 'limit of 256 MiB',
    job: (scale) => ({
      steps: [...inLoop(['abcdefgh'], 25 * scale, set('x', ['${x}', '${x}'])), set('y', 'is ${x}')],
    }),
  },
  {
    what: 'large texts gathered in a loop',
    words: "does not fit in this machine's memory",
    caps: { megabytes: 2300 },
    job: (scale) => ({
      files: { input: 'a'.repeat(scale * 100_000) },
      steps: [readText('text'), ...inLoop([], 100_000, append({ item: '${upper(data)}' }))],
    }),
  },
  {
    what: 'a table of 2,000 columns that outgrows the memory',
    words: "does not fit in this machine's memory",
    caps: { megabytes: 700 },
    job: (scale) => ({
      files: {
        input: `${repeated(2000, (n) => `c${n},`)}z\n${`${'a,'.repeat(2000)}a\n`.repeat(300 * scale + 2000)}`,
      },
      steps: [READ_CSV],
      env: { NODE_OPTIONS: '--max-old-space-size=190' },
    }),
  },
  {
    what: 'text in which each character is escaped',
    caps: { megabytes: 700 },
    job: (scale) => ({
      files: { input: '"'.repeat(MEBIBYTE * scale) },
      steps: [
        readText('text'),
        step('Save', 'csv.write', { file_path: 'out.csv', data: [{ a: '${data}' }] }),
      ],
      answer: '${len(escape_html(data))}',
      expected: '&quot;'.length * MEBIBYTE * scale,
    }),
  },
  {
    what: 'a long cell',
    caps: { megabytes: 1200 },
    job: (scale) => ({
      files: { input: `a,b\n1,${'x'.repeat(10 * MEBIBYTE * scale)}\n` },
      steps: [READ_CSV, step('Save', 'csv.write', { file_path: 'out.csv', data: '${rows}' })],
      answer: '${len(rows[0].b)}',
      expected: 10 * MEBIBYTE * scale,
    }),
  },
  {
    what: 'a long line with an emoji',
    caps: { megabytes: 800 },
    job: (scale) => ({
      files: { input: `${','.repeat(10 * MEBIBYTE * scale)}😀` },
      steps: [readText('text')],
      answer: "${len(data)} ${substring(data, -2)} ${part(data, ',', -1)}",
      expected: `${10 * MEBIBYTE * scale + 1} ,😀 😀`,
    }),
  },
];

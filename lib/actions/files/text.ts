import { writeFile } from 'node:fs/promises';
import { replaceFile } from '../../core/replace-file.ts';
import { toText, type Value, type ValueMap } from '../../core/value.ts';
import { parseJsonFile } from '../../flow/json-file.ts';
import { appendLines, readStart } from './append.ts';
import { encode, encodingNamed, readEncoded } from './encoding.ts';
import { statIfThere } from './walk.ts';

interface ReadArguments {
  path: string;
  format: 'text' | 'lines' | 'json' | 'yaml';
  encoding: string;
}

interface WriteArguments {
  path: string;
  content: Value;
  append: boolean;
  encoding: string;
}

const SAMPLE_BYTES = 2048;

export async function readText({ path, format, encoding }: ReadArguments): Promise<Value> {
  const text = readEncoded(path, encoding);
  switch (format) {
    case 'text':
      return text.replace(/\r\n?/g, '\n');
    case 'lines':
      return linesOf(text);
    case 'json':
      return parseJsonFile(text, path);
    case 'yaml':
      return (await import('../../core/yaml.ts')).parseYaml(text, path);
  }
}

function linesOf(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  return lines.slice(0, lines.findLastIndex((line) => line.trim() !== '') + 1);
}

export async function writeText(args: WriteArguments): Promise<ValueMap> {
  const { path, content } = args;
  const encoding = encodingNamed(args.encoding);
  if (args.append) {
    const start = statIfThere(path)?.size ? readStart(path, encoding, SAMPLE_BYTES) : undefined;
    const lineEnd = start?.lineEnd === '\r\n' ? '\r\n' : '\n';
    const lines = toText(content)
      .replace(/\r?\n$/, '')
      .split(/\r?\n/);
    appendLines(path, lines.join(lineEnd) + lineEnd, encoding, lineEnd);
    return { path, status: 'appended' };
  }

  const isData = typeof content === 'object' && content !== null;
  const text = isData ? `${JSON.stringify(content, null, 2)}\n` : toText(content);
  await replaceFile(path, (draft) => writeFile(draft, encode(encoding.mark + text, encoding)));
  return { path, status: 'written' };
}

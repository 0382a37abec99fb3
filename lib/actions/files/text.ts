import { writeFile } from 'node:fs/promises';
import { checkListLength } from '../../core/data-size.ts';
import { LIMITS } from '../../core/limits.ts';
import { countIn, replaceIn } from '../../core/long-text.ts';
import { replaceFile } from '../../core/replace-file.ts';
import { toJson, toText, type Value, type ValueMap } from '../../core/value.ts';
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
      return withPlainLineEnds(text);
    case 'lines':
      return linesOf(withPlainLineEnds(text), path);
    case 'json':
      return parseJsonFile(text, path);
    case 'yaml':
      return (await import('../../core/yaml.ts')).parseYaml(text, path);
  }
}

function withPlainLineEnds(text: string): string {
  return replaceIn(replaceIn(text, '\r\n', '\n'), '\r', '\n');
}

function linesOf(text: string, path: string): string[] {
  checkListLength(`the list of lines in ${path}`, countIn(text.trimEnd(), '\n') + 1);
  const lines = text.split('\n', LIMITS.listItems);
  return lines.slice(0, lines.findLastIndex((line) => line.trim() !== '') + 1);
}

export async function writeText(args: WriteArguments): Promise<ValueMap> {
  const { path, content } = args;
  const encoding = encodingNamed(args.encoding);
  if (args.append) {
    const start = statIfThere(path)?.size ? readStart(path, encoding, SAMPLE_BYTES) : undefined;
    const lineEnd = start?.lineEnd === '\r\n' ? '\r\n' : '\n';
    const lines = replaceIn(toText(content), '\r\n', '\n').replace(/\n$/, '');
    appendLines(path, replaceIn(lines, '\n', lineEnd) + lineEnd, encoding, lineEnd);
    return { path, status: 'appended' };
  }

  const isData = typeof content === 'object' && content !== null;
  const text = isData ? `${toJson(content, 2)}\n` : toText(content);
  await replaceFile(path, (draft) => writeFile(draft, encode(encoding.mark + text, encoding)));
  return { path, status: 'written' };
}

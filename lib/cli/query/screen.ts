import { fstatSync } from 'node:fs';
import { STDOUT } from '../../core/stdout.ts';
import type { Cell } from '../../hub/query/source.ts';
import { paint, printable } from '../terminal.ts';
import { displayWidth, padding, wrap } from './width.ts';

/** Where text for people is going. */
export interface Screen {
  /** Infinity for a pipe or a file, where a value on one line is what grep needs. */
  width: number;
  paint(style: Parameters<typeof paint>[0], text: string): string;
}

export const FILE_SCREEN: Screen = { width: Infinity, paint: (_style, text) => text };

export function stdoutScreen(): Screen {
  // Spares a pipe or a file the setting up of process.stdout.
  const isTerminal = fstatSync(STDOUT).isCharacterDevice() && process.stdout.isTTY;
  const columns = (isTerminal && process.stdout.columns) || Number(process.env.COLUMNS);
  return {
    width: columns > 0 ? columns : Infinity,
    paint: (style, text) => (isTerminal ? paint(style, text, process.stdout) : text),
  };
}

const CHANGES_DIRECTION = /[\u202A-\u202E\u2066-\u2069]/g;

export function toSecond(time: string): string {
  return time.slice(0, 19);
}

/** Text that cannot steer the terminal. Line breaks stay. */
export function safeText(cell: Cell | undefined): string {
  const text = String(cell ?? '').replaceAll('\r\n', '\n');
  return printable(text).replaceAll('\t', ' ').replace(CHANGES_DIRECTION, '\uFFFD');
}

export function oneLine(cell: Cell | undefined): string {
  return safeText(cell).trimEnd().replaceAll('\n', ' ');
}

export function wrapped(text: string, width: number): string[] {
  return text.split('\n').flatMap((line) => wrap(line, width));
}

export type Field = [label: string, value: Cell | undefined];

const NARROWEST_VALUE = 12;

/** Labels on the left and values beside them, wrapped to the screen. Empty values are left out. */
export function fieldLines(fields: readonly Field[], screen: Screen, indent = ''): string {
  const labels = fields.map(([label]) => oneLine(label));
  const widest = Math.max(...labels.map(displayWidth));
  const standsAlone = screen.width - indent.length - widest - 2 < NARROWEST_VALUE;
  const margin = indent + ' '.repeat(standsAlone ? 2 : widest + 2);

  const entries = fields.map(([, value], index) => {
    if ((value ?? '') === '') return '';
    const label = labels[index] ?? '';
    const labelText = wrapped(label, screen.width - indent.length).join(`\n${indent}`);
    const gap = standsAlone ? `\n${margin}` : padding(label, widest + 2);
    const lines = wrapped(safeText(value).trimEnd(), Math.max(2, screen.width - margin.length));
    return `${indent}${screen.paint('dim', labelText)}${gap}${lines.join(`\n${margin}`)}\n`;
  });
  return entries.join('');
}

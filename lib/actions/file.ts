import { defineAction } from '../core/action.ts';
import { READ_ENCODING } from './files/parameters.ts';

export const fileActions = [
  defineAction({
    name: 'file.read_text',
    summary: 'Reads a file as text, lines, JSON or YAML.',
    parameters: {
      path: { type: 'path', required: true, help: 'The file to read.' },
      format: {
        type: 'choice',
        choices: ['text', 'lines', 'json', 'yaml'],
        default: 'text',
        help: 'What to make of it. lines gives a list, without the blank lines at the end.',
      },
      encoding: READ_ENCODING,
    },
    result: 'The text, the list of lines, or the data.',
    run: async (args) => (await import('./files/text.ts')).readText(args),
  }),

  defineAction({
    name: 'file.write_text',
    summary: 'Writes text to a file, or adds a line to its end.',
    parameters: {
      path: { type: 'path', required: true, help: 'The file to write.' },
      content: {
        type: 'any',
        required: true,
        help: 'What to write. A list or an object is written as JSON.',
      },
      append: {
        type: 'boolean',
        default: false,
        help: 'Add the content as a line of its own instead of replacing the file.',
      },
      encoding: { type: 'text', default: 'utf-8', help: 'Such as utf-8-sig, cp874 or utf-16.' },
    },
    result: 'An object with `path` and `status`.',
    run: async (args) => (await import('./files/text.ts')).writeText(args),
  }),
];

import type { Parameter } from '../../core/parameter.ts';

export const READ_ENCODING = {
  type: 'text',
  default: 'utf-8',
  help: 'How the file was saved, such as cp874 (Thai Windows), cp1252 or utf-16.',
} as const satisfies Parameter;

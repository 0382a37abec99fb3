import { KinenixError } from './errors.ts';

const MEBIBYTE = 1024 * 1024;

/** Each is well above real use, and listed in docs/commands.md. */
export const LIMITS = {
  flowFileBytes: 8 * MEBIBYTE,
  yamlBytes: 2 * MEBIBYTE,
  yamlAliases: 1000,
  nestingDepth: 32,
  subflowDepth: 32,
  expressionCharacters: 4000,
  keysWithOperators: 50,
  builtTextCharacters: 64 * MEBIBYTE,
  listItems: 10_000_000,
  dataDepth: 256,

  tableRows: 1_000_000,
  tableCells: 20_000_000,
  textFileBytes: 256 * MEBIBYTE,
  zipEntries: 100_000,
  unzippedBytes: 2048 * MEBIBYTE,
  httpResponseBytes: 64 * MEBIBYTE,
  downloadBytes: 4096 * MEBIBYTE,
  httpRedirects: 20,
  attachmentBytes: 100 * MEBIBYTE,

  requestBodyBytes: 32 * MEBIBYTE,
  concurrentQueries: 4,
  queryCharacters: 100_000,
  queryValueBytes: 32 * MEBIBYTE,
  queryMemoryBytes: 512 * MEBIBYTE,
  queryTimeoutSeconds: 3600,
  userViewFileBytes: MEBIBYTE,
} as const;

/** `limit` is given with its unit, such as '64 MiB' or '32 levels'. */
export function limitExceeded(what: string, limit: string, fix: string): KinenixError {
  return new KinenixError('LimitExceeded', `${what} is over the limit of ${limit}`, {
    fix,
    retryable: false,
  });
}

export function inMebibytes(bytes: number): string {
  return `${bytes / MEBIBYTE} MiB`;
}

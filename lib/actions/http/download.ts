import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { ActionContext } from '../../core/action-context.ts';
import { LIMITS } from '../../core/limits.ts';
import { replaceFile } from '../../core/replace-file.ts';
import type { ValueMap } from '../../core/value.ts';
import { readBody } from './body.ts';
import { exchange } from './exchange.ts';
import { buildRequest, type RequestArguments } from './request.ts';
import { statusError } from './status-error.ts';

type DownloadArguments = Pick<RequestArguments, 'url' | 'headers'> & {
  target_path: string;
  timeout: number;
};

const LIMIT = { maxBytes: LIMITS.downloadBytes, fix: 'Check the address, or fetch it in parts.' };

export function downloadUrl(args: DownloadArguments, context: ActionContext): Promise<ValueMap> {
  const request = buildRequest({ ...args, method: 'GET' }, 'identity', context);
  // Servers often describe an archive's own compression as that of the transfer.
  const decompress = !/\.t?gz$/i.test(args.target_path);

  return exchange(request, args.timeout, context, async (answer) => {
    // A 304 or a redirect to nowhere has no file to give either.
    if ((answer.response.statusCode ?? 0) >= 300) throw await statusError(answer, request);

    let fileSize = 0;
    await replaceFile(args.target_path, async (draftPath) => {
      const file = createWriteStream(draftPath);
      await pipeline(readBody(answer, LIMIT, decompress), file);
      fileSize = file.bytesWritten;
    });
    return { status: 'downloaded', file_path: args.target_path, file_size: fileSize };
  });
}

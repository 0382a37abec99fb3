import { defineAction } from '../../core/action.ts';
import { inBrowser, TARGET, target, timeout } from './shared.ts';

const uploadFile = defineAction({
  name: 'web.upload_file',
  summary: 'Gives a file to a file input, also to a hidden one.',
  parameters: {
    ...target,
    file_path: { type: 'path', required: true, help: 'The file.' },
    timeout,
  },
  needsOneOf: [TARGET],
  run: (args, context) =>
    inBrowser(args, context, (web, step) =>
      web.upload(step, web.parseTarget(args), args.file_path),
    ),
});

const download = defineAction({
  name: 'web.download',
  summary: 'Clicks an element, and saves the download that this starts once it is complete.',
  parameters: {
    ...target,
    target_path: {
      type: 'path',
      help: "A file, or a folder that exists; by default the site's name for it, in `downloads/`.",
    },
    timeout,
  },
  needsOneOf: [TARGET],
  result: '`file_path`.',
  run: (args, context) =>
    inBrowser(args, context, async (web, step) => ({
      file_path: await web.download(step, web.parseTarget(args), args.target_path),
    })),
});

export const transferActions = [uploadFile, download];

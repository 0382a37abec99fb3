import { KinenixError } from '../core/errors.ts';
import { checkCalls } from './check-calls.ts';
import { isError } from './findings.ts';
import type { Library } from './library.ts';
import type { LoadedFile } from './load-file.ts';
import type { Bundle, FlowFile, Program } from './program.ts';

export function createProgram(
  bundle: Bundle,
  main: LoadedFile,
  files: readonly LoadedFile[],
  library: Library,
): Program {
  const checked = new Map<FlowFile, LoadedFile>();
  const envNames = new Set<string>();

  function admit(valid: readonly LoadedFile[]): void {
    for (const loaded of valid) {
      checked.set(loaded.flowFile, loaded);
      for (const { path } of loaded.usage.reads) {
        if (path[0] === 'env' && path[1] !== undefined) envNames.add(path[1]);
      }
    }
  }

  async function subflow(
    target: string,
    caller: FlowFile,
    inputNames: readonly string[],
  ): Promise<FlowFile> {
    const loaded = await library.loadSubflow(target, checked.get(caller) ?? main);
    if (checked.has(loaded.flowFile)) return loaded.flowFile;

    const given = { inputNames: new Set(inputNames), configs: new Set([undefined]) };
    const tree = await checkCalls(loaded, given, library);
    const error = tree.findings.find(isError);
    if (error) {
      const { message, place, fix } = error;
      const where = [place?.file, place?.line].filter(Boolean).join(':');
      throw new KinenixError('InvalidSubflow', `${message} (${where})`, {
        rootCause: 'The subflow has a mistake, and its name was not known before the run.',
        fix,
        retryable: false,
      });
    }
    admit(tree.files);
    return loaded.flowFile;
  }

  admit(files);
  return { bundle, main: main.flowFile, files: [...checked.keys()], envNames, subflow };
}

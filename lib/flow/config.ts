import { join } from 'node:path';
import { KinenixError } from '../core/errors.ts';
import { isMap, type Value, type ValueMap } from '../core/value.ts';
import { checkConfig } from './check-config.ts';
import { namesIn, readBundleFile } from './files.ts';
import { createReporter, type Finding, findingFrom } from './findings.ts';
import { parseJsonFile } from './json-file.ts';
import { checkNesting } from './nesting.ts';

/** In any case, as on the Windows machine where it may have been written. */
const CONFIG_FILE = /^config\.(?:ya?ml|json)$/i;
const CONFIG_FOLDER = /^config$/i;

export interface LoadedConfig {
  /** Undefined when it could not be read. */
  values: ValueMap | undefined;
  /** As findings name it. */
  file: string;
  findings: Finding[];
}

/** The config of a bundle or a shared flow's folder, which findings name as `shownFolder`. */
export async function loadFolderConfig(folder: string, shownFolder: string): Promise<LoadedConfig> {
  const found = configFilesIn(folder);
  const [name] = found;
  if (name === undefined) return { values: {}, file: '', findings: [] };

  const file = join(shownFolder, name);
  if (found.length === 1) return loadConfigFile(join(folder, name), file);
  const report = createReporter(file);
  report.error(undefined, `there is more than one config: ${found.join(', ')}`, 'keep only one');
  return { values: undefined, file, findings: report.findings };
}

function configFilesIn(folder: string): string[] {
  const subfolders = namesIn(folder).filter((name) => CONFIG_FOLDER.test(name));
  return [...subfolders, ''].flatMap((subfolder) =>
    namesIn(join(folder, subfolder))
      .filter((name) => CONFIG_FILE.test(name))
      .map((name) => join(subfolder, name)),
  );
}

export async function loadConfigFile(path: string, file: string): Promise<LoadedConfig> {
  try {
    const values = (await parseConfig(readBundleFile(path), file)) ?? {};
    if (!isMap(values)) {
      throw new KinenixError('InvalidConfig', `${file} must hold keys with their values`, {
        fix: 'Write each setting as key: value in YAML, or all of them as one object in JSON.',
      });
    }
    checkNesting(values, file);
    const report = createReporter(file);
    checkConfig(values, report);
    return { values, file, findings: report.findings };
  } catch (thrown) {
    return { values: undefined, file, findings: [findingFrom(thrown, { file })] };
  }
}

async function parseConfig(text: string, file: string): Promise<Value> {
  if (text.trim() === '') return null;
  if (/\.json$/i.test(file)) return parseJsonFile(text, file);
  const { parseYaml } = await import('../core/yaml.ts');
  return parseYaml(text, file);
}

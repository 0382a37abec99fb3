import { parseDurationMs } from '../core/time.ts';
import { toSwitch, toText, type Value, type ValueMap } from '../core/value.ts';
import { templateReferences } from '../expr/references.ts';
import type { Reporter } from './findings.ts';
import { textsIn } from './usage.ts';

interface Setting {
  accepts(value: Value): boolean;
  expected: string;
}

const DURATION: Setting = {
  accepts: (value) => (parseDurationMs(toText(value)) ?? 0) > 0,
  expected: 'a length of time with its unit, such as 90m, 26h, 30d or 2w',
};

/** The keys that Kinenix itself reads. */
const SETTINGS: Record<string, Setting> = {
  keep_logs: DURATION,
  expect_every: DURATION,
  redact: {
    accepts: (value) => Array.isArray(value) && value.every((name) => typeof name === 'string'),
    expected: 'a list of names, such as ["citizen_id", "salary"]',
  },
  redact_contacts: {
    accepts: (value) => toSwitch(value) !== undefined,
    expected: 'true or false',
  },
  error_dir: { accepts: isTemplate, expected: 'a path whose ${...} are valid expressions' },
};

/** No finding shows a value, since any of them may be a secret. */
export function checkConfig(config: ValueMap, report: Reporter): void {
  for (const [key, value] of Object.entries(config)) {
    const setting = Object.hasOwn(SETTINGS, key) ? SETTINGS[key] : undefined;
    if (setting && value !== null && !setting.accepts(value)) {
      report.error(undefined, `'${key}' must be ${setting.expected}`);
    } else if (!setting && textsIn(value).some((text) => text.includes('${env.'))) {
      const message = `a \${env.NAME} under '${key}' stays text, since a config is never evaluated`;
      report.warning(undefined, message, 'write the ${env.NAME} in the flow, where it is needed');
    }
  }
}

function isTemplate(value: Value): boolean {
  if (typeof value !== 'string') return false;
  try {
    templateReferences(value);
    return true;
  } catch {
    return false;
  }
}

// Which failures of one step have the same reason.
import type { FailedItem, FailedRun, Failure } from './failure.ts';
import { byPattern } from './patterns.ts';
import { withoutItem, withoutValues, wordingOf } from './wording.ts';

/** Failures whose message, cause and fix differ only in the values that they name. */
export interface Wording {
  /** The first item of the latest run. */
  example: Failure;
  count: number;
  /** Whether some failure has another message, cause or fix than the example. */
  varies: boolean;
  items: FailedItem[];
  runs: FailedRun[];
}

/** The wordings of one step, by their text. */
export interface StepFailures {
  /** Without values, which most failures share with an earlier one. */
  plain: Map<string, Wording>;
  /** Also without the item. Tried second, since a label may hold words such as "the". */
  itemless: Map<string, Wording>;
  /** The first texts, each without its values: most failures repeat a cause and a fix. */
  masked: Map<string, string>;
}

const MOST_REMEMBERED_TEXTS = 100;

export function noFailures(): StepFailures {
  return { plain: new Map(), itemless: new Map(), masked: new Map() };
}

/** Takes the failures of one run, or the newest first. */
export function addFailure(step: StepFailures, failure: Failure): void {
  const { loop_item, loop_index, loop_of, execution_id, run_id, worker_id, failed_at } = failure;
  const wording = wordingFor(step, failure);
  const { example } = wording;
  wording.count++;
  wording.varies ||=
    failure.message !== example.message ||
    failure.root_cause !== example.root_cause ||
    failure.suggested_fix !== example.suggested_fix;
  const isEarlierItem = (loop_index ?? 0) < (example.loop_index ?? 0);
  if (isEarlierItem && execution_id === example.execution_id) wording.example = failure;

  if (loop_item !== null) wording.items.push({ loop_item, loop_index, loop_of });
  if (wording.runs.at(-1)?.execution_id !== execution_id) {
    wording.runs.push({ execution_id, run_id, worker_id, failed_at });
  }
}

function wordingFor({ plain, itemless, masked }: StepFailures, failure: Failure): Wording {
  const plainText = wordingOf(failure, (text) => {
    const known = masked.get(text) ?? withoutValues(text);
    if (masked.size < MOST_REMEMBERED_TEXTS) masked.set(text, known);
    return known;
  });
  const known = plain.get(plainText);
  if (known) return known;

  const item = String(failure.loop_item ?? '');
  const itemlessText = wordingOf(failure, (text) => withoutItem(text, item));
  const wording = itemless.get(itemlessText) ?? {
    example: failure,
    count: 0,
    varies: false,
    items: [],
    runs: [],
  };
  plain.set(plainText, wording);
  itemless.set(itemlessText, wording);
  return wording;
}

/** The wordings of each reason. */
export function reasonsOf({ itemless }: StepFailures): Wording[][] {
  return byPattern([...itemless.keys()]).map((texts) =>
    texts.flatMap((text) => itemless.get(text) ?? []),
  );
}

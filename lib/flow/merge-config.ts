import { isMap, type ValueMap } from '../core/value.ts';

/** Maps are merged at every depth; a list, like any other value, is replaced. */
export function mergeConfig(base: ValueMap, over: ValueMap): ValueMap {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const old = merged.get(key);
    merged.set(key, isMap(old) && isMap(value) ? mergeConfig(old, value) : value);
  }
  return Object.fromEntries(merged);
}

import type { LoopRequest } from '../core/action-context.ts';
import { labelOf } from './iteration.ts';
import { runSteps } from './run-step.ts';
import { siteInside } from './site.ts';
import type { ActiveStep, BoundItem, Jump, Site } from './state.ts';

/** Runs a loop's sub-steps once for each item, and returns how many iterations began. */
export async function runLoop(active: ActiveStep, loop: LoopRequest): Promise<number> {
  const { site } = active;
  const { items } = site.run;
  const isWork = items.countsLoop(site, loop.labelTemplate !== undefined);
  if (isWork) items.add('total', loop.count);

  let begun = 0;
  while (begun < loop.count) {
    site.stops.any.throwIfAborted();
    const item = { variable: loop.itemVariable, value: loop.itemAt(begun), index: begun };
    bindItem(site, item);
    begun++;

    const label = labelOf(item.value, loop.labelTemplate, site);
    const workItem = isWork ? { failed: false } : site.iteration?.workItem;
    const jump = await runSteps(active.step.sub_steps ?? [], {
      ...siteInside(active),
      iteration: { index: begun, of: loop.count, label, workItem },
      boundItems: [...site.boundItems, item],
    });
    if (isWork) items.add(workItem?.failed || isCutShort(jump) ? 'failed' : 'done', 1);

    if (jump === undefined || jump.leave === 'item') continue;
    if (jump.leave !== 'loop') active.jump = jump;
    break;
  }

  // Nested loops share an item_var by default, and the outer one must get its item back.
  const outerItem = site.boundItems.findLast(({ variable }) => variable === loop.itemVariable);
  if (outerItem) bindItem(site, outerItem);
  return begun;
}

function isCutShort(jump: Jump | undefined): boolean {
  return jump?.leave === 'failed' && jump.failure.handled !== 'ignored';
}

function bindItem({ frame }: Site, { variable, value, index }: BoundItem): void {
  frame.variables.set(variable, value);
  frame.variables.set(`${variable}_index`, index);
}

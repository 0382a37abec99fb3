import { rmSync, statSync, writeFileSync } from 'node:fs';
import { homePath } from '../core/home.ts';
import { unlessThrown } from '../core/unless-thrown.ts';

const SPARE_BYTES = 256 * 1024;

/**
 * Makes something in the outbox, or gives undefined. A file there holds room in reserve, and is
 * given up when the disk is full: the first night on which that breaks a flow is then recorded.
 */
export function withSpareRoom<Made>(make: () => Made): Made | undefined {
  const spare = homePath('outbox', '.spare-room');
  const made = unlessThrown(make);
  if (made === undefined) {
    unlessThrown(() => rmSync(spare));
    return unlessThrown(make);
  }
  unlessThrown(() => reserve(spare));
  return made;
}

function reserve(path: string): void {
  // A kill or a power cut can leave it empty.
  if (statSync(path, { throwIfNoEntry: false })?.size === SPARE_BYTES) return;
  try {
    writeFileSync(path, Buffer.alloc(SPARE_BYTES));
  } catch {
    // The run needs the little room that is left.
    rmSync(path, { force: true });
  }
}

import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Evidence } from '../core/action-context.ts';
import type { Browser } from './browser.ts';
import { Deadline, TIME_UP } from './deadline.ts';
import { capture } from './screenshot.ts';
import type { Tab } from './tab.ts';

const LONGEST_CAPTURE_MS = 5000;

/** Whatever can still be had from a page that may be frozen or dead. */
export async function captureEvidence(browser: Browser, path: string): Promise<Evidence> {
  const tab = browser.currentTab;
  if (!tab) return {};
  const deadline = new Deadline(LONGEST_CAPTURE_MS);
  async function ifPossible<Result>(work: Promise<Result>): Promise<Result | undefined> {
    const result = await deadline.race(work).catch(() => undefined);
    return result === TIME_UP ? undefined : result;
  }

  const [place, png] = await Promise.all([
    ifPossible(placeOf(browser, tab)),
    tab.frozen ? undefined : ifPossible(capture(tab, { format: 'png', fullPage: false })),
  ]);
  const screenshot = png && (await save(path, png).catch(() => undefined));
  return { screenshot, pageUrl: place?.url, pageTitle: place?.title };
}

/** Asks the browser and not the page, which may never answer. */
export async function placeOf(browser: Browser, tab: Tab): Promise<{ url: string; title: string }> {
  const { targetInfo } = await browser.channel.send('Target.getTargetInfo', { targetId: tab.id });
  return { url: targetInfo.url, title: targetInfo.title };
}

async function save(path: string, png: Buffer): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, png);
  return path;
}

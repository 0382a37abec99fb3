import { writeFile } from 'node:fs/promises';
import { replaceFile } from '../core/replace-file.ts';
import { settle } from './settle.ts';
import { answered, type WebStep } from './step.ts';
import type { Tab } from './tab.ts';

/** Chromium draws nothing taller, and a picture this size already takes 80 MB to make. */
const TALLEST_PIXELS = 16_384;

interface Picture {
  format: 'png' | 'jpeg';
  fullPage: boolean;
  onCut?: () => void;
}

export async function saveScreenshot(
  step: WebStep,
  path: string,
  fullPage: boolean,
): Promise<void> {
  await settle(step);
  const format = /\.jpe?g$/i.test(path) ? 'jpeg' : 'png';
  const onCut = (): void => step.context.note({ cut_at_pixels: TALLEST_PIXELS });
  const bytes = await answered(step, capture(step.tab, { format, fullPage, onCut }));
  await replaceFile(path, (draft) => writeFile(draft, bytes));
}

export async function capture({ channel }: Tab, picture: Picture): Promise<Buffer> {
  const { format, fullPage, onCut } = picture;
  const size = fullPage ? (await channel.send('Page.getLayoutMetrics')).cssContentSize : undefined;
  if (size && size.height > TALLEST_PIXELS) onCut?.();
  const { data } = await channel.send('Page.captureScreenshot', {
    format,
    optimizeForSpeed: true,
    captureBeyondViewport: fullPage,
    clip: size && { ...size, height: Math.min(size.height, TALLEST_PIXELS), scale: 1 },
  });
  return Buffer.from(data, 'base64');
}

// A virtual list keeps only the rows near the window in the page, and blank space for the others.
import { scrollNoticed } from './scroll.ts';
import { hindered } from './state.ts';
import { drained, pause } from './timing.ts';
import { closest, encloses, lineage } from './tree.ts';

const LEAST_BLANK_ROWS = 0.5;
/** A grid's headings may scroll with its rows. */
const MOST_TEXT_PER_ROWS = 1.5;
const MOST_ORDINARY_PADDING_PIXELS = 64;
const MOST_HEADING_ROWS = 3;
/** Some grids draw only after a pause or a request. The more blank, the likelier it is one. */
const REDRAW_MS = { least: 400, perBlankWindow: 200, most: 3000, lookEvery: 50 };

interface Blank {
  scroller: Element;
  height: number;
}

/** Refuses rows that stand for more. */
export async function requireAllRows(rows: Element[]): Promise<void> {
  const [first, last] = [rows.find(hasText), rows.findLast(hasText)];
  if (!first || !last) return;
  const holder = lineage(first).find((each) => each !== first && encloses(each, last));
  if (!holder) return;
  const rowHeight = last.getBoundingClientRect().height;
  const blank = findBlank(holder, rowHeight) ?? declaredBlank(holder, rowHeight);
  if (!blank) return;
  const isVirtual =
    fitsMissingRows(blank.height / rowHeight, holder) || (await drawsOthers(blank, holder));
  if (isVirtual) throw hindered('virtualRows', holder);
}

/** Then there is no need to wait for a redraw, however slow. */
function fitsMissingRows(blankRows: number, holder: Element): boolean {
  const declared = Number(closest(holder, '[aria-rowcount]')?.ariaRowCount);
  const missing = declared - holder.childElementCount;
  return missing > MOST_HEADING_ROWS && Math.abs(missing - blankRows) <= MOST_HEADING_ROWS;
}

/** `aria-rowcount` says that not all rows are there, though the rest may be on other pages. */
function declaredBlank(holder: Element, rowHeight: number): Blank | undefined {
  const grid = closest(holder, '[aria-rowcount]');
  const scroller = grid && lineage(holder).find(scrolls);
  if (!scroller || !encloses(grid, scroller)) return undefined;
  const height = scroller.scrollHeight - (holder.childElementCount + 1) * rowHeight;
  return height > rowHeight * LEAST_BLANK_ROWS ? { scroller, height } : undefined;
}

/** In a box that holds little but the rows, and is taller than the window that it shows in. */
function findBlank(holder: Element, rowHeight: number): Blank | undefined {
  const mostText = textLength(holder) * MOST_TEXT_PER_ROWS;
  for (const box of lineage(holder)) {
    if (textLength(box) > mostText) return undefined;
    const height = Math.max(unfilledHeight(box), paddedHeight(box), spacerHeight(box));
    if (height < rowHeight * LEAST_BLANK_ROWS) continue;
    const scroller = lineage(box).find(scrolls) ?? document.scrollingElement;
    if (scroller && box.scrollHeight > scroller.clientHeight) return { scroller, height };
  }
  return undefined;
}

/** Only a script knows how many rows there are, so their room is set in a style attribute. */
function setPixels(element: Element | null, property: string): number {
  const value = (element as HTMLElement | null)?.style?.getPropertyValue(property) ?? '';
  return value.endsWith('px') ? parseFloat(value) : 0;
}

function unfilledHeight(box: Element): number {
  const sizes = ['height', 'min-height', 'flex-basis'].map((name) => setPixels(box, name));
  const children = [...box.children];
  const top = children.find(hasText)?.getBoundingClientRect().top ?? 0;
  const bottom = children.findLast(hasText)?.getBoundingClientRect().bottom ?? Infinity;
  return Math.max(...sizes) - (bottom - top);
}

function paddedHeight(box: Element): number {
  const [top, bottom] = [setPixels(box, 'padding-top'), setPixels(box, 'padding-bottom')];
  return top + bottom - 2 * Math.min(top, bottom, MOST_ORDINARY_PADDING_PIXELS);
}

function spacerHeight(box: Element): number {
  const heightOf = (end: Element | null): number =>
    end && !hasText(end)
      ? Math.max(setPixels(end, 'height'), setPixels(end.firstElementChild, 'height'))
      : 0;
  return heightOf(box.firstElementChild) + heightOf(box.lastElementChild);
}

/** A panel that is merely stretched is blank too, so this scrolls to the far end and back. */
async function drawsOthers({ scroller, height }: Blank, holder: Element): Promise<boolean> {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  const { least, perBlankWindow, most, lookEvery } = REDRAW_MS;
  const waitMs = Math.min(most, least + (perBlankWindow * height) / clientHeight);
  const endsAt = performance.now() + waitMs;
  const before = rowPlaces(holder, scroller);
  const hasMoved = (): boolean => rowPlaces(holder, scroller).join() !== before.join();

  await scrollTo(scroller, scrollTop < (scrollHeight - clientHeight) / 2 ? scrollHeight : 0);
  while (!hasMoved() && performance.now() < endsAt) await pause(lookEvery);
  // A feed that grows at its end had no room for those rows, and is read as far as it has loaded.
  const after = rowPlaces(holder, scroller);
  const grewBy = scroller.scrollHeight - scrollHeight;
  const isFeed = after.length > before.length && grewBy >= after.length - before.length;
  const isVirtual = hasMoved() && !isFeed;
  await scrollTo(scroller, scrollTop);
  return isVirtual;
}

/** Places, since the text of a live table changes by itself. */
function rowPlaces(holder: Element, scroller: Element): number[] {
  return Array.from(holder.children, (row) => {
    return Math.round(row.getBoundingClientRect().top + scroller.scrollTop);
  });
}

async function scrollTo(scroller: Element, top: number): Promise<void> {
  scroller.scrollTo({ top, behavior: 'instant' });
  await scrollNoticed();
  await drained();
}

/** A list with a scroll bar of its own making hides its overflow. */
function scrolls(element: Element): boolean {
  const overflows = element.scrollHeight > element.clientHeight;
  return overflows && /auto|scroll|hidden/.test(getComputedStyle(element).overflowY);
}

function hasText(element: Element): boolean {
  return textLength(element) > 0;
}

function textLength(element: Element): number {
  return element.textContent.trim().length;
}

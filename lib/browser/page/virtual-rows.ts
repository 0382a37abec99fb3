// A virtual list keeps only the rows near the window in the page, and blank space for the others.
import { scrollNoticed } from './scroll.ts';
import { hindered } from './state.ts';
import { drained } from './timing.ts';
import { encloses, lineage, matchesCss } from './tree.ts';

const SIZED_BY_SCRIPT = '[style*=height], [style*=padding]';
const LEAST_BLANK_ROWS = 0.5;
/** A grid's headings may scroll with its rows. */
const MOST_TEXT_PER_ROWS = 1.5;

/** Refuses rows that stand for more. */
export async function requireAllRows(rows: Element[]): Promise<void> {
  const [first, last] = [rows.find(hasText), rows.findLast(hasText)];
  if (!first || !last) return;
  const holder = lineage(first).find((each) => each !== first && encloses(each, last));
  const scroller = holder && scrollerOfBlank(holder, last.getBoundingClientRect().height);
  if (scroller && (await drawsOthers(scroller, holder))) throw hindered('virtualRows', holder);
}

/** What scrolls a box that holds little but the rows, yet has room for more beyond its window. */
function scrollerOfBlank(holder: Element, rowHeight: number): Element | undefined {
  const mostText = textLength(holder) * MOST_TEXT_PER_ROWS;
  for (const box of lineage(holder)) {
    if (textLength(box) > mostText) return undefined;
    if (!isSizedByScript(box)) continue;
    if (blankHeight(box) < rowHeight * LEAST_BLANK_ROWS) continue;
    const scroller = lineage(box).find(scrolls) ?? document.scrollingElement;
    if (scroller && box.scrollHeight > scroller.clientHeight) return scroller;
  }
  return undefined;
}

function isSizedByScript(box: Element): boolean {
  return matchesCss(box, SIZED_BY_SCRIPT) || box.querySelector(SIZED_BY_SCRIPT) !== null;
}

function blankHeight(box: Element): number {
  const children = [...box.children];
  const top = children.find(hasText)?.getBoundingClientRect().top ?? 0;
  const bottom = children.findLast(hasText)?.getBoundingClientRect().bottom ?? Infinity;
  return box.scrollHeight - (bottom - top);
}

/** A panel that is merely stretched is blank too, so this scrolls to the far end and back. */
async function drawsOthers(scroller: Element, holder: Element): Promise<boolean> {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  const before = holder.textContent;
  const isNearTop = scrollTop < (scrollHeight - clientHeight) / 2;
  await scrollTo(scroller, isNearTop ? scrollHeight : 0);
  const after = holder.textContent;
  // A feed that grows at its end had no place for those rows, and is read as far as it has loaded.
  const isFeed = after.startsWith(before) && scroller.scrollHeight > scrollHeight;
  await scrollTo(scroller, scrollTop);
  return after !== before && !isFeed;
}

async function scrollTo(scroller: Element, top: number): Promise<void> {
  scroller.scrollTo({ top, behavior: 'instant' });
  await scrollNoticed();
  await drained();
}

function scrolls(element: Element): boolean {
  const overflows = element.scrollHeight > element.clientHeight;
  return overflows && /auto|scroll/.test(getComputedStyle(element).overflowY);
}

function hasText(element: Element): boolean {
  return textLength(element) > 0;
}

function textLength(element: Element): number {
  return element.textContent.trim().length;
}

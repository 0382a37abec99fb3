import type { Point } from '../page-api.ts';
import { nextFrame } from './timing.ts';
import { descendants } from './tree.ts';

/** Scrolls the page or, where the page itself is fixed, its largest panel that scrolls. */
export async function scrollBy({ x, y }: Point): Promise<void> {
  const overflows = (element: Element): boolean =>
    x === 0
      ? element.scrollHeight > element.clientHeight
      : element.scrollWidth > element.clientWidth;
  const page = document.scrollingElement ?? document.documentElement;
  const scroller = overflows(page) ? page : largest(descendants(document, '*').filter(overflows));
  scroller?.scrollBy({ left: x, top: y, behavior: 'instant' });
  await scrollNoticed();
}

function largest(elements: Iterable<Element>): Element | undefined {
  const area = (element: Element): number => element.clientWidth * element.clientHeight;
  return [...elements]
    .filter((element) => /auto|scroll/.test(getComputedStyle(element).overflow))
    .sort((a, b) => area(b) - area(a))[0];
}

/** The page hears of a scroll with the next frame, and its observers only after that one. */
export async function scrollNoticed(): Promise<void> {
  await nextFrame();
  await nextFrame();
}

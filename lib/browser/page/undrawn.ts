// With `content-visibility: auto`, what is out of view is not drawn, and innerText leaves it out.

const isDeferred = (element: Element): boolean =>
  getComputedStyle(element).contentVisibility === 'auto';

/** The text of an element as it reads once it is in view. */
export function textInView(element: HTMLElement): string {
  // biome-ignore lint/performance/useDomNodeTextContent: text that is hidden must be left out
  const read = (): string => element.innerText;
  const text = read();
  if (!lacksSome(text, element.textContent) || !hasUndrawnText(element)) return text;
  // All at once, since each change costs a layout of the page.
  const deferred = [...document.querySelectorAll<HTMLElement>('*')].filter(isDeferred);
  for (const { style } of deferred) style.setProperty('content-visibility', 'visible', 'important');
  return read();
}

function lacksSome(shown: string, written: string): boolean {
  return shown !== written && shown.replace(/\s+/g, '').length < written.replace(/\s+/g, '').length;
}

function hasUndrawnText(element: Element): boolean {
  if (!element.checkVisibility()) return false;
  if (!element.checkVisibility({ contentVisibilityAuto: true })) return true;
  return [element, ...element.querySelectorAll('*')].some(isDeferred);
}

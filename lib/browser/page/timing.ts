/** Styles, scrolling and shadow roots change without a word to the observer. */
const LOOK_AGAIN_MS = 80;
/** A frame that is out of view is not drawn at all. */
const SLOWEST_FRAME_MS = 100;
const BUSIEST_PAGE_MS = 250;

/** setTimeout never fires in a document whose scripts are switched off. */
export function pause(ms: number): Promise<void> {
  return scheduler.postTask(() => {}, { delay: ms });
}

export function nextFrame(): Promise<unknown> {
  return Promise.race([new Promise(requestAnimationFrame), pause(SLOWEST_FRAME_MS)]);
}

/** Resolves after the page's due timers, and after the tasks that those queue in turn. */
export async function drained(): Promise<void> {
  await pause(0);
  const idle = scheduler.postTask(() => {}, { priority: 'background' });
  await Promise.race([idle, pause(BUSIEST_PAGE_MS)]);
}

/** `restMs` keeps a costly search from taking all the time of a page that never stops changing. */
export async function nextChange(restMs: number): Promise<void> {
  const { promise: mutated, resolve } = Promise.withResolvers<unknown>();
  const observer = new MutationObserver(resolve);
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  observer.observe(document, everything);
  await Promise.all([pause(restMs), Promise.race([mutated, pause(LOOK_AGAIN_MS)])]);
  observer.disconnect();
}

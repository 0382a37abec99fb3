import type { ActionContext, Evidence, Session } from '../core/action-context.ts';
import { Browser } from './browser.ts';
import { ChromiumProcess } from './chromium-process.ts';
import { Deadline, TIME_UP } from './deadline.ts';
import { captureEvidence } from './evidence.ts';
import { findChromium } from './find-chromium.ts';

/** A Raspberry Pi with a cold SD card needs a good part of this. */
const LONGEST_LAUNCH_MS = 60_000;
const LAST_REQUESTS_MS = 2000;

/** The run's browser. It outlives a Chromium that crashes, and can start another. */
export class BrowserSession implements Session {
  browser: Browser | undefined;
  /** What web.open gave as the `timeout` of later steps. */
  timeoutMs: number | undefined;
  #chromium: ChromiumProcess | undefined;
  #wantsHeadless = false;

  /** The browser that is running, or else a new one. */
  async running(context: ActionContext, wantsHeadless: boolean | undefined): Promise<Browser> {
    if (this.browser && !this.browser.channel.ended) return this.browser;
    await this.#stop();
    this.#wantsHeadless = wantsHeadless ?? this.#wantsHeadless;
    this.browser = await this.#launch(context);
    return this.browser;
  }

  async close(): Promise<void> {
    // A form that the last step sent may still be on its way.
    const tab = this.browser?.currentTab;
    if (tab?.inputs) {
      const isDone = (): unknown => tab.requests.pending.size === 0 || tab.channel.ended;
      await this.browser?.until(new Deadline(LAST_REQUESTS_MS), isDone).catch(() => {});
    }
    await this.#stop();
  }

  async captureEvidence(screenshotPath: string): Promise<Evidence> {
    return this.browser ? captureEvidence(this.browser, screenshotPath) : {};
  }

  async #launch(context: ActionContext): Promise<Browser> {
    const found = findChromium(this.#wantsHeadless, context.env);
    if (found.whyHeadless) context.warn(`running headless: ${found.whyHeadless}`);
    const chromium = new ChromiumProcess(found);
    this.#chromium = chromium;

    // Loaded only now, while Chromium is starting.
    const { PipeClient } = await import('./pipe-client.ts');
    const client = new PipeClient(chromium.input, chromium.output);
    const browser = new Browser(client, chromium, found.headless);
    const ready = browser.ready.then(
      () => true,
      () => false,
    );
    const outcome = await new Deadline(LONGEST_LAUNCH_MS, context.signal).race(ready);
    if (outcome === TIME_UP || !outcome) throw await chromium.launchFailure();
    return browser;
  }

  async #stop(): Promise<void> {
    this.browser = undefined;
    await this.#chromium?.stop();
  }
}

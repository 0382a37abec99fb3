import { basename, dirname, resolve } from 'node:path';
import { isBlank, toText } from '../core/value.ts';
import { evaluateTemplate } from '../expr/template.ts';
import type { FailureFacts } from '../records/types.ts';
import type { Site } from './state.ts';

export type RecordedEvidence = Pick<FailureFacts, 'screenshot' | 'page_url' | 'page_title'>;

export const NO_EVIDENCE: RecordedEvidence = { screenshot: null, page_url: null, page_title: null };

/** Takes a failure's one screenshot, if a browser is open. The run and `seq` make its name unique. */
export async function captureEvidence(site: Site, seq: number): Promise<RecordedEvidence> {
  const { program, logPath, redactor } = site.run;
  const name = `${basename(logPath, '.jsonl')}_step_${seq}.png`;
  const folder = errorFolder(site);
  const pathIn = (chosen: string | undefined): string =>
    resolve(program.bundle.directory, chosen ?? dirname(logPath), name);

  const { screenshot, pageUrl, pageTitle } = await site.frame.sessions.captureEvidence(
    pathIn(folder),
  );
  return {
    // Only the folder can come from the flow's values; the rest must stay usable as a path.
    screenshot: screenshot ? pathIn(folder && redactor.text(folder)) : null,
    page_url: pageUrl ? redactor.text(pageUrl) : null,
    page_title: pageTitle ? redactor.text(pageTitle) : null,
  };
}

/** `config.error_dir` of the top flow, which sees the variables of the innermost flow that has them. */
function errorFolder(site: Site | undefined): string | undefined {
  const template = site?.run.program.bundle.config.error_dir;
  if (!site || isBlank(template)) return undefined;
  try {
    return toText(evaluateTemplate(toText(template ?? null), site.scope)) || undefined;
  } catch {
    return errorFolder(site.frame.caller?.site);
  }
}

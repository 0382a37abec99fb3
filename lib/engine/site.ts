import type { Section } from '../records/types.ts';
import { createScope } from './scope.ts';
import type { ActiveStep, Frame, Run, Site } from './state.ts';
import { type Stops, stopsFor } from './stops.ts';

/** Where one section of a flow runs. A subflow takes its path and item from its caller. */
export function siteOfSection(run: Run, frame: Frame, section: Section, stops: Stops): Site {
  const calling = frame.caller?.site;
  const recordedSection = section === 'steps' ? (calling?.recordedSection ?? 'steps') : section;
  return {
    run,
    frame,
    scope: createScope(run, frame, recordedSection !== 'steps'),
    section,
    recordedSection,
    parent: frame.caller,
    path: calling ? `${calling.path} > ${frame.subflow}` : run.header.flow_name,
    iteration: calling?.iteration,
    boundItems: [],
    stops: stopsFor(section, stops),
    triggerSeq: section === 'on_error' ? frame.failure?.seq : calling?.triggerSeq,
    fallbacks: [],
  };
}

/** Where the sub-steps of a loop or an if run. */
export function siteInside(active: ActiveStep): Site {
  return { ...active.site, parent: active, path: active.position.path };
}

/** A step and those around it, innermost first, through subflows. */
export function* outwardFrom(active: ActiveStep): Generator<ActiveStep> {
  for (let step: ActiveStep | undefined = active; step; step = step.site.parent) yield step;
}

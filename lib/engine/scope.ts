import type { Value, ValueMap } from '../core/value.ts';
import type { Scope } from '../expr/scope.ts';
import type { Frame, Run } from './state.ts';

export function createScope(run: Run, frame: Frame, lenient: boolean): Scope {
  const { env } = run.program.bundle;

  function builtIn(name: string): Value | undefined {
    switch (name) {
      case 'config':
        return frame.config;
      case 'env':
        return env;
      case 'error':
        return frame.error;
      case 'run':
        return runVariable(run, frame);
      case '__flow_dir__':
        return frame.file.directory;
      default:
        return undefined;
    }
  }

  return {
    lenient,
    lookup(name) {
      const value = frame.variables.get(name);
      return value === undefined ? builtIn(name) : value;
    },
    names: () => [...frame.variables.names(), 'config', 'env', 'error', 'run', '__flow_dir__'],
    noteRead(owner, key, value) {
      if (owner === env) run.redactor.learnSecret(value);
      else run.redactor.learnField(key, value);
    },
  };
}

function runVariable({ header, logPath }: Run, frame: Frame): ValueMap {
  return {
    id: header.run_id,
    flow: header.flow_name,
    started: header.start_time,
    log_path: logPath,
    status: frame.status,
  };
}

import { writeFileSync } from 'node:fs';
import { ACTIONS } from '../lib/actions/index.ts';
import { actionsPage } from '../lib/cli/action-reference.ts';

writeFileSync('docs/actions.md', actionsPage([...ACTIONS.values()]));

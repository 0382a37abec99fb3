import { type Commands, dispatch } from '../lib/cli/dispatch.ts';

const commands: Commands = {};

void dispatch(commands, process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});

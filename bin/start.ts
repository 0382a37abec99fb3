// What the launcher runs: main.cjs, with the bytecode that the build saved for it. A Node.js of
// another version rejects that bytecode, and compiles the source as usual.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(import.meta.dirname, 'main.cjs');
const source = `(function (require, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
const cachedData = readFileSync(join(import.meta.dirname, 'main.bytecode'));

export const script: Script = new Script(source, { filename, cachedData });
script.runInThisContext()(require, import.meta.dirname);

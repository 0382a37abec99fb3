// Both sides are whole processes. Reading is timed alone; writing is timed with the same rows
// loaded from JSON on both sides.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { strFromU8, unzipSync } from 'fflate';
import { KINENIX, md, ROOT, workspace } from '../support/workspace.ts';
import { compare, report, timeProcess } from './measure.ts';

const ROW_COUNT = 100_000;
const ROUNDS = 3;

const rows = Array.from({ length: ROW_COUNT }, (_, index) => ({
  id: index + 1,
  postcode: String(index % 9000).padStart(5, '0'),
  customer: `ลูกค้า ${index % 5000}`,
  item: index % 7 ? `Pipe ${index % 90}` : 'Valve, 5" brass',
  quantity: index % 40,
  price: ((index * 37) % 100_000) / 100,
  ordered: `2027-01-${String((index % 28) + 1).padStart(2, '0')}`,
  note: index % 3 ? null : 'call first',
}));
const space = workspace({ 'rows.json': JSON.stringify(rows) });
const COUNT_AND_LAST = `${ROW_COUNT} ${rows.at(-1).customer}`;

const readFlow = (family, file) => md`
  # Read
  ### 1. Read (${family}.read)
  - file_path: ../${file}
  - output_var: rows
  ### 2. Tell (file.write_text)
  - path: ../seen.txt
  - content: #{len(rows)} #{rows[-1].customer}
`;

const writeFlow = (family, file) => md`
  # Write
  ### 1. Load (file.read_text)
  - path: ../rows.json
  - format: json
  - output_var: rows
  ### 2. Write (${family}.write)
  - file_path: ../${file}
  - data: #{rows}
`;

const LOAD = `const rows = JSON.parse(fs.readFileSync('rows.json', 'utf8'));
  const names = Object.keys(rows[0]);`;
const TELL = `fs.writeFileSync('seen.txt', rows.length + ' ' + rows.at(-1).customer);`;

const JOBS = [
  {
    work: 'Write 100,000 CSV rows',
    flow: writeFlow('csv', 'rows.csv'),
    against: "hucre's CSV writer alone",
    script: `${LOAD} fs.writeFileSync('rows.csv', require('hucre/csv').writeCsvObjects(rows));`,
    output: 'rows.csv',
    check: (bytes) => assert.equal(parse(bytes, { bom: true }).length, ROW_COUNT + 1),
  },
  {
    work: 'Read 100,000 CSV rows',
    flow: readFlow('csv', 'rows.csv'),
    against: 'csv-parse alone',
    script: `const { parse } = require('csv-parse/sync');
      const rows = parse(fs.readFileSync('rows.csv'), { bom: true, columns: true }); ${TELL}`,
    output: 'seen.txt',
    check: (bytes) => assert.equal(String(bytes), COUNT_AND_LAST),
  },
  {
    work: 'Write 100,000 xlsx rows',
    flow: writeFlow('excel', 'rows.xlsx'),
    against: 'hucre alone',
    script: `${LOAD} const columns = names.map((key) => ({ key, header: key }));
      const bytes = require('hucre/xlsx').writeXlsxStream(rows, { name: 'Sheet1', columns });
      fs.promises.writeFile('rows.xlsx', bytes);`,
    output: 'rows.xlsx',
    check(bytes) {
      const sheet = strFromU8(unzipSync(bytes)['xl/worksheets/sheet1.xml']);
      assert.equal(sheet.match(/<row /g).length, ROW_COUNT + 1);
    },
  },
  {
    work: 'Read 100,000 xlsx rows',
    flow: readFlow('excel', 'rows.xlsx'),
    against: 'hucre alone',
    script: `(async () => {
      const rows = [];
      let names;
      for await (const { values } of require('hucre/xlsx').streamXlsxRows(fs.readFileSync('rows.xlsx'))) {
        if (!names) { names = values; continue; }
        const row = {};
        names.forEach((name, position) => { row[name] = values[position] ?? null; });
        rows.push(row);
      }
      ${TELL}
    })();`,
    output: 'seen.txt',
    check: (bytes) => assert.equal(String(bytes), COUNT_AND_LAST),
  },
];

for (const { work, flow, against, script, output, check } of JOBS) {
  space.write('bundle/flow.md', flow);
  space.write('alone.cjs', `const fs = require('node:fs');\n${script}`);
  const side = (command, args) => async () => {
    rmSync(space.path(output), { force: true });
    const env = { NODE_PATH: join(ROOT, 'node_modules') };
    const result = await timeProcess(command, args, { cwd: space.root, env });
    check(readFileSync(space.path(output)));
    return result;
  };
  const { ours, theirs } = await compare(
    { ours: side(KINENIX, ['run', 'bundle']), theirs: side(process.execPath, ['alone.cjs']) },
    ROUNDS,
  );
  report({ work, against, ours: ours.seconds, theirs: theirs.seconds, goal: 1.5 });
}

import { execFileSync } from 'node:child_process';
import { mock } from 'node:test';
import * as fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { actionSpace } from '../support/actions.ts';
import { tryEach } from '../support/steps.ts';

const { act, failure } = actionSpace();
const calc = (parameters) => act('date.calc', parameters);
const refusal = (parameters) => failure('date.calc', parameters);

const ZONES = ['UTC', 'Asia/Bangkok', 'America/Santiago', 'Europe/London', 'Pacific/Chatham'];

function setClock(zone, instant) {
  process.env.TZ = zone;
  mock.timers.reset();
  mock.timers.enable({ apis: ['Date'], now: Date.parse(instant) });
}

test.after.each(() => mock.timers.reset());

test('a flow gets every field of the result', async () => {
  const [{ result }] = await tryEach('date.calc', [
    { date: '2028-03-31 14:05', add_months: -1, format: '%-d %b %EY' },
  ]);
  assert.equal(result, {
    text: '29 Feb 2571',
    date: '2028-02-29',
    datetime: '2028-02-29T14:05:00',
    year: 2028,
    month: 2,
    day: 29,
    hour: 14,
    minute: 5,
    month_name: 'February',
    month_abbr: 'Feb',
    weekday: 'Tuesday',
    weekday_number: 2,
    days_in_month: 29,
  });
});

test('arithmetic and snapping give the same day in every zone, over clock changes', async () => {
  for (const zone of ZONES) {
    process.env.TZ = zone;
    for (const [parameters, expected] of [
      [{ date: '2027-01-31', add_months: 1 }, '2027-02-28T00:00:00'],
      [{ date: '2028-02-29', add_years: 1 }, '2029-02-28T00:00:00'],
      [{ date: '2028-02-29', add_years: 1, add_months: 1 }, '2029-03-29T00:00:00'],
      [{ date: '2027-01-31', add_months: -2, add_days: 1 }, '2026-12-01T00:00:00'],
      [{ date: '2026-09-05', add_days: 1 }, '2026-09-06T00:00:00'],
      [{ date: '2026-03-28 01:30', add_days: 1 }, '2026-03-29T01:30:00'],
      [{ date: '2026-10-20 23:30', add_weeks: 1 }, '2026-10-27T23:30:00'],
      [{ date: '2027-01-03 10:00', snap: 'start_of_week' }, '2026-12-28T00:00:00'],
      [{ date: '2026-12-28', snap: 'end_of_week' }, '2027-01-03T23:59:59'],
      [{ date: '2027-03-31', add_months: -1, snap: 'start_of_month' }, '2027-02-01T00:00:00'],
      [{ date: '2028-02-01', snap: 'end_of_month' }, '2028-02-29T23:59:59'],
      [{ date: '2027-06-15', snap: 'start_of_year' }, '2027-01-01T00:00:00'],
      [{ date: '2027-06-15', snap: 'end_of_year' }, '2027-12-31T23:59:59'],
      [{ date: '2027-01-31T23:30:00.5Z', add_days: 1 }, '2027-02-01T23:30:00+00:00'],
      [{ date: '20270131T2330-0330' }, '2027-01-31T23:30:00-03:30'],
      [{ date: '9999-12-31' }, '9999-12-31T00:00:00'],
    ]) {
      assert.is((await calc(parameters)).datetime, expected, zone);
    }
  }
});

test("today and now are the machine's, with the offset in force", async () => {
  const format = '%F %R %z';
  setClock('Asia/Bangkok', '2027-01-03T19:00:00Z');
  assert.is((await calc({ format })).text, '2027-01-04 00:00 +0700');
  assert.is((await calc({ date: 'Now', format })).text, '2027-01-04 02:00 +0700');

  setClock('Europe/London', '2026-10-25T00:30:00Z');
  assert.is((await calc({ date: 'now', format })).text, '2026-10-25 01:30 +0100');
  assert.is((await calc({ date: 'now', add_days: 1, format })).text, '2026-10-26 01:30 +0000');
  setClock('Europe/London', '2026-10-25T01:30:00Z');
  assert.is((await calc({ date: 'now', format })).text, '2026-10-25 01:30 +0000');
});

test('format agrees with the date command', async () => {
  process.env.TZ = 'Pacific/Chatham';
  const format = '%Y %y %m %-m %B %b %d %-d %e %j %A %a %u %w %U %W %V %G %H %I %p %T %D %z %s %%';
  const hours = await fc.sample(fc.integer({ min: 0, max: 50 * 365 * 24 }), {
    seed: 1,
    numRuns: 3000,
  });
  // Clocks change between 02:45 and 03:45 there, and such a time has no one meaning.
  const dates = hours
    .map((hour) => new Date(Date.UTC(1985, 0, 1, hour, 7, 9)).toISOString().slice(0, 19))
    .filter((date) => !date.includes('T03'));
  const expected = execFileSync('date', ['-f', '-', `+${format}`], {
    input: dates.join('\n'),
    env: { PATH: process.env.PATH, TZ: process.env.TZ },
    encoding: 'utf8',
  }).split('\n');
  const actual = await Promise.all(dates.map((date) => calc({ date, format })));
  assert.equal([...actual.map(({ text }) => text), ''], expected);
});

test('what format writes, input_format reads', async () => {
  const formats = ['%d/%m/%Y %T', '%Y%m%d%H%M%S', '%a %-d %B %EY %-I:%M:%S %p', '%Y-%j %T.%f'];
  const seconds = fc.integer({ min: 0, max: 2 ** 32 });
  const roundTrip = async (second, format) => {
    const date = new Date(second * 1000).toISOString().slice(0, 19);
    const { text } = await calc({ date, format });
    assert.is((await calc({ date: text, input_format: format })).datetime, date);
  };
  await fc.assert(fc.asyncProperty(seconds, fc.constantFrom(...formats), roundTrip), { seed: 1 });
});

test('dates are read as people type them', async () => {
  for (const [date, input_format, expected] of [
    [' 5/1/2027 ', '%d/%m/%Y', '2027-01-05T00:00:00'],
    ['JAN  5, 2027 12:10\u202fam', '%B %d, %Y %I:%M %p', '2027-01-05T00:10:00'],
    ['5 Sept 27 2:10 PM', '%d %b %y %H:%M %p', '2027-09-05T14:10:00'],
    ['31.12.99', '%d.%m.%y', '1999-12-31T00:00:00'],
    ['2027-02', '%Y-%m', '2027-02-01T00:00:00'],
    ['29/02/2567', '%d/%m/%EY', '2024-02-29T00:00:00'],
    ['๑๕ มี.ค. ๖๙', '%d %b %Ey', '2026-03-15T00:00:00'],
    ['1 มกราคม พ.ศ. 2570', '%d %B พ.ศ. %EY', '2027-01-01T00:00:00'],
  ]) {
    assert.is((await calc({ date, input_format })).datetime, expected);
  }
});

test('a Buddhist-era year never passes as a common one, nor the other way', async () => {
  for (const [parameters, message, fix] of [
    [{ date: '2569-01-15' }, "the year 2569 in '2569-01-15' looks like a Buddhist", '%EY-%m-%d'],
    [{ date: '29/02/2567', input_format: '%d/%m/%Y', add_years: -543 }, 'looks like', '%EY'],
    [{ date: '15/01/69', input_format: '%d/%m/%y' }, '1969, 2069 or the Buddhist-era 2569', '%Ey'],
    [{ date: '15/01/2026', input_format: '%d/%m/%EY' }, 'is no Buddhist-era year', '%Y'],
    [{ date: '2024-02-29', add_years: 543 }, "the result's year, 2567, looks like", '%EY'],
  ]) {
    const error = await refusal(parameters);
    assert.match(error.message, message);
    assert.match(error.fix, fix);
  }
});

test('a date or a format that leaves room for a guess is refused', async () => {
  for (const [parameters, message] of [
    [{ date: '01/02/2027' }, "'01/02/2027' is not today, now or an ISO date"],
    [{ date: '2027-02-29' }, "'2027-02-29' is no real date: its day must be from 1 to 28"],
    [{ date: '2027-01-01 24:00' }, 'its hour must be from 0 to 23'],
    [{ date: '01/13/2027', input_format: '%d/%m/%Y' }, 'its month must be from 1 to 12'],
    [{ date: '2027111', input_format: '%Y%m%d' }, "does not fit input_format '%Y%m%d'"],
    [{ date: '5/1/27', input_format: '%d/%m/%Y' }, 'does not fit'],
    [{ date: 'Mon 5/1/2027', input_format: '%a %d/%m/%Y' }, 'that day is no Mon'],
    [{ date: '5/1', input_format: '%d/%m' }, 'must have one year'],
    [{ date: '5/1/2027', input_format: '%d/%M/%Y' }, 'has a day but no month'],
    [{ date: '2027/1', input_format: '%Y/%M' }, 'has a minute but no hour'],
    [{ date: '2027-01-05 10:11', input_format: '%F %H:%m' }, 'gives a part of the date twice'],
    [{ date: '2027', input_format: '%Y%V' }, "unknown code '%V' in input_format"],
    [{ format: '%Y-%Q' }, "unknown code '%Q' in format '%Y-%Q'"],
    [{ format: '%Y%' }, "unknown code '%' in format"],
    [{ format: 'DD/MM/YYYY' }, "format 'DD/MM/YYYY' has no % code"],
    [{ add_days: 1e12 }, 'the result is outside the years 1 to 9999'],
  ]) {
    assert.match((await refusal(parameters)).message, message);
  }
});

test('any text in any format gives a date or a clear error', async () => {
  const unit = fc.constantFrom(...'%Y %d %m %EY %b % %- ( \\ [ . / 1 12 2027 May'.split(' '), ' ');
  const text = fc.string({ unit });
  const check = (date, input_format, format) =>
    calc({ date, input_format, format }).then(
      (result) => assert.match(result.date, /^\d{4}-\d\d-\d\d$/),
      (error) => assert.match(error.name, /^InvalidDate/),
    );
  await fc.assert(fc.asyncProperty(text, text, text, check), { seed: 1, numRuns: 2000 });
});

test.run();

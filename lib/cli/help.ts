import type { Command } from './command.ts';

export function commandHelp(name: string, command: Command): string {
  const options = Object.entries(command.options).map(([key, option]): Row => {
    const short = option.short ? `-${option.short}, ` : '';
    return [`${short}--${key} ${option.value ?? ''}`.trim(), option.help];
  });
  const usage = ['kinenix', name, ...command.operands, '[options]'].join(' ');

  return paragraphs(
    command.summary,
    `Usage: ${usage}`,
    `Options:\n${columns([...options, ['-h, --help', 'Show this help']])}`,
    `Examples:\n${command.examples.map((example) => `  ${example}`).join('\n')}`,
  );
}

export function overviewHelp(commands: readonly [name: string, command: Command][]): string {
  return paragraphs(
    'Kinenix runs business automations written in Markdown, and records what failed and where.',
    'Usage: kinenix COMMAND [options]',
    `Commands:\n${columns(commands.map(([name, command]) => [name, command.summary]))}`,
    'Examples:\n  kinenix run ./quotes\n  kinenix hub query v_failures --since yesterday',
    "'kinenix COMMAND --help' explains a command, and 'kinenix --version' gives the version.",
  );
}

type Row = [left: string, right: string];

function columns(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}

function paragraphs(...texts: string[]): string {
  return `${texts.join('\n\n')}\n`;
}

import { writeFileSync } from 'node:fs';

export const OUTPUT_OPTION = {
  help: 'Write to this file instead of standard output',
  value: 'FILE',
  short: 'o',
} as const;

export function asJsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export async function writeOutput(text: string, file: string | undefined): Promise<void> {
  if (file === undefined) {
    process.stdout.write(text);
    return;
  }
  const { replaceFile } = await import('../core/replace-file.ts');
  await replaceFile(file, async (draft) => writeFileSync(draft, text));
}

import { tmpdir } from 'node:os';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { KINENIX } from '../../support/workspace.ts';

/** The official client, on `kinenix hub mcp` in a workspace. `options` are the client's own. */
export async function connectMcp(space, { args = [], env = {}, options = {} } = {}) {
  const client = new Client({ name: 'tests', version: '1' }, options);
  const home = { HOME: space.path('home'), KINENIX_HOME: space.path('home/.kinenix') };
  await client.connect(
    new StdioClientTransport({
      command: KINENIX,
      args: ['hub', 'mcp', ...args],
      env: { ...home, TMPDIR: tmpdir(), TZ: 'UTC', ...env },
    }),
  );

  async function call(name, given = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: given });
    return { text: content.map((part) => part.text).join('\n'), isError };
  }

  /** The JSON of a call that must succeed. */
  async function ask(name, given) {
    const { text, isError } = await call(name, given);
    if (isError) throw new Error(text);
    return JSON.parse(text);
  }
  return { client, call, ask, [Symbol.asyncDispose]: () => client.close() };
}

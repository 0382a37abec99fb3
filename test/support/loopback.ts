import { once } from 'node:events';
import { createServer } from 'node:net';

/** Starts a server on a free loopback port, which it returns. It never keeps the tests alive. */
export async function listenOnLoopback(server) {
  server.on('connection', (socket) => socket.unref().on('error', () => {}));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

/** A port that was ours a moment ago, and now refuses connections. */
export async function closedPort() {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), 'close');
  return port;
}

// Takes docs/images/overview.png anew, after `make build`; pngquant then makes it small.
//   .node/bin/node --import tsx test/hub/dashboard/picture.ts
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { startHub } from '../../support/hub.ts';
import { ROOT, workspace } from '../../support/workspace.ts';
import { DATABASE } from '../night.ts';
import { launchChromium, openTab } from './browser.ts';
import { seedFleet } from './fleet.ts';

// A zone in which it is now eight in the morning. These names count hours westward.
const hoursWest = ((new Date().getUTCHours() + 28) % 24) - 12;
const space = workspace({}, { TZ: `Etc/GMT${hoursWest < 0 ? '' : '+'}${hoursWest}` });
seedFleet(space.path(DATABASE));
{
  await using hub = await startHub({ space });
  await using browser = await launchChromium();
  const { page } = await openTab(browser, hub, { viewport: { width: 1248, height: 960 } });
  await page.goto('/');
  await page.screenshot({ path: join(ROOT, 'docs', 'images', 'overview.png') });
}
rmSync(space.root, { recursive: true });

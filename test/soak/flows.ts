import { call, fail, flow, loop, show, step } from '../support/flow-text.ts';

export const SECRETS = { PORTAL_LOGIN: 'planted/login+7Qx', VAULT_TOKEN: 'planted-token-9Zk' };

const SUBMIT_URL = '${witness}/submit/${run.id}/${item}';
const variables = { witness: '', items: [] };
const eachItem = (...steps) => loop('Each', { items: '${items}', item_label: '${item}' }, ...steps);

const plain = flow({
  name: 'Plain',
  variables,
  steps: [
    eachItem(
      call('Prepare', 'subflows/prepare.md'),
      step('Submit', 'http.request', {
        url: `${SUBMIT_URL}?as=\${env.PORTAL_LOGIN}`,
        on_error: 'continue',
      }),
    ),
  ],
  final: [show('Tidy up')],
});

const browser = flow({
  name: 'Browser',
  variables,
  steps: [
    step('Open', 'web.open', { url: '${witness}/form', headless: true }),
    fail('Complain', { message: 'no entry for ${env.PORTAL_LOGIN}', on_error: 'continue' }),
    eachItem(
      step('Log in', 'web.type', { selector: 'input', text: '${env.VAULT_TOKEN}' }),
      step('Submit', 'web.goto', { url: SUBMIT_URL }),
    ),
  ],
});

const dotenv = Object.entries(SECRETS)
  .map(([name, value]) => `${name}=${value}\n`)
  .join('');

export const BUNDLE_FILES = {
  'plain/flow.md': plain,
  'plain/subflows/prepare.md': flow({
    name: 'Prepare',
    steps: [show('Sign', 'signed with ${env.VAULT_TOKEN}')],
  }),
  'plain/.env': dotenv,
  'browser/flow.md': browser,
  'browser/.env': dotenv,
};

/** How many steps a run has when nothing stops it. */
export function stepsInFull({ bundle, items }) {
  return bundle === 'plain' ? 3 * items.length + 2 : 2 * items.length + 3;
}

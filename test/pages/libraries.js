// Real widgets, which keep their own state and so notice input that is only pretended.
import DataTable from 'datatables.net';
import IMask from 'imask';
import { createElement as h, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import Select from 'react-select';
import AsyncSelect from 'react-select/async';

const asOptions = (names) => names.map((name) => ({ label: name, value: name }));
const BRANDS = asOptions([
  'HONDA',
  'HONDA CITY',
  ...Array.from({ length: 40 }, (_, n) => `Make ${n}`),
]);
const ask = async (path) => (await fetch(path)).text();

function OrderForm() {
  const [order, setOrder] = useState({ name: 'old', day: '', size: 'S', gift: false, code: '' });
  const [sent, setSent] = useState();
  const [answer, setAnswer] = useState('');
  const set = (key, value) => setOrder((old) => ({ ...old, [key]: value }));
  const bind = (key) => ({ value: order[key], onChange: ({ target }) => set(key, target.value) });

  useEffect(() => {
    if (sent) ask(`/slow?${Object.values(sent)}`).then((text) => setAnswer(decodeURI(text)));
  }, [sent]);

  return h(
    'div',
    {},
    h('label', {}, 'Name', h('input', bind('name'))),
    h('label', {}, 'Day', h('input', { type: 'date', ...bind('day') })),
    h('label', {}, 'Size', h('select', bind('size'), h('option', {}, 'S'), h('option', {}, 'L'))),
    h('input', {
      'aria-label': 'Gift',
      type: 'checkbox',
      checked: order.gift,
      onChange: ({ target }) => set('gift', target.checked),
    }),
    h('input', {
      'aria-label': 'Code',
      value: order.code,
      onChange: ({ target }) => /^\d*$/.test(target.value) && set('code', target.value),
    }),
    h('label', { htmlFor: 'brand' }, 'Brand'),
    h(Select, { inputId: 'brand', options: BRANDS, onChange: ({ value }) => set('brand', value) }),
    h(AsyncSelect, {
      id: 'town',
      loadOptions: async (typed) => asOptions([await ask(`/slow?${typed}kok`)]),
      onChange: ({ value }) => set('town', value),
    }),
    h('button', { type: 'button', onClick: () => setSent(order) }, 'Send'),
    h('output', {}, answer),
  );
}

createRoot(document.querySelector('#form')).render(h(OrderForm));
IMask(document.querySelector('#phone'), { mask: '000-000-0000' });
new DataTable('#stock', {
  columns: [{ title: 'Item' }, { title: 'Count' }],
  data: Array.from({ length: 34 }, (_, n) => [`Item ${n + 10}`, n]),
});

import type { View } from './layout.ts';
import { html } from './markup.ts';
import { panel } from './parts.ts';

const HERE = html`<p>A run is recorded here by itself, when it has this Hub's <code>KINENIX_HOME</code>.</p>
<pre>kinenix init hello
kinenix run hello</pre>`;

const ELSEWHERE = html`<p><code>kinenix hub show-key</code> on this machine prints the API key. Then, on the worker:</p>
<pre>kinenix connect HUB_URL --key API_KEY
kinenix init hello
kinenix run hello</pre>
<p>HUB_URL is this page's address. Other machines reach it once
  <code>kinenix hub serve</code> has <code>--host 0.0.0.0</code>.</p>`;

/** The Overview of a Hub that has never had a run. */
export function welcome(): View {
  const body = html`<header class="heading"><div>
      <h1>No runs yet</h1>
      <p>Send this Hub a run, and it will tell you each morning what failed, where and why.</p>
    </div></header>
    <div class="halves">
      ${panel('here', 'From this machine', HERE)}
      ${panel('elsewhere', 'From another machine', ELSEWHERE)}
    </div>`;
  return { title: 'No runs yet', section: './', body };
}

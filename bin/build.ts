import { buildSync } from 'esbuild';

buildSync({
  entryPoints: ['bin/main.ts', 'bin/query-process.ts'],
  outdir: 'dist/bin',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  packages: 'external',
  platform: 'node',
  target: 'node24',
  // One CommonJS file starts fastest, and its import() calls still run their modules on first use.
  format: 'cjs',
  supported: { 'dynamic-import': false },
  define: { 'import.meta.dirname': '__dirname' },
  logLevel: 'warning',
});

// The script that web steps run inside each page.
buildSync({
  entryPoints: ['lib/browser/page/main.ts'],
  outfile: 'dist/page.js',
  bundle: true,
  format: 'iife',
  minifyWhitespace: true,
  logLevel: 'warning',
});

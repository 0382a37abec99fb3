import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * A fresh self-signed certificate, as PEM text and as files. The command trusts it when
 * NODE_EXTRA_CA_CERTS is `certPath`.
 */
export function makeCertificate(names = 'DNS:localhost,IP:127.0.0.1') {
  const folder = mkdtempSync(join(tmpdir(), 'tls-'));
  const certPath = join(folder, 'cert.pem');
  const keyPath = join(folder, 'key.pem');
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test';
  const details = ['-addext', `subjectAltName=${names}`, '-out', certPath, '-keyout', keyPath];
  execFileSync('openssl', [...request.split(' '), ...details], { stdio: 'pipe' });

  const cert = readFileSync(certPath, 'utf8');
  const key = readFileSync(keyPath, 'utf8');
  return { cert, key, certPath, keyPath };
}

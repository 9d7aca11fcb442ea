// The least that a webhook on Node can do: it parses a review and admits it, with no check, rule or log.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';

const [certs, port] = process.argv.slice(2);
const [key, cert] = ['tls.key', 'tls.crt'].map((name) => readFileSync(join(certs, name)));

createServer({ key, cert }, (request, response) => {
  let body = '';
  request.on('data', (chunk) => {
    body += chunk;
  });
  request.on('end', () => {
    const {
      apiVersion,
      kind,
      request: { uid },
    } = JSON.parse(body);
    response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: true } }));
  });
}).listen(Number(port), '127.0.0.1');

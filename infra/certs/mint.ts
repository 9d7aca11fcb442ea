/** Makes P-256 keys and certificates, which API Gateway, Go and OpenSSL all accept. */
import 'reflect-metadata';
import { createPrivateKey, KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';
import { DAY_MILLIS } from '../../shared/kube/time.js';

export interface KeyPair {
  certificate: string;
  key: string;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** For clocks that run behind. */
const BACKDATE_MILLIS = 300_000;

async function mint(commonName: string, days: number, extensions: x509.Extension[], ca?: KeyPair): Promise<KeyPair> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const subject = new x509.Name([{ CN: [commonName] }]);
  const issuer = ca && new x509.X509Certificate(ca.certificate);
  const caKey = ca && createPrivateKey(ca.key).export({ type: 'pkcs8', format: 'der' });
  const wantedEnd = Date.now() + days * DAY_MILLIS;
  const certificate = await x509.X509CertificateGenerator.create({
    // The fixed first digit keeps it positive, and of one length.
    serialNumber: `5${randomBytes(16).toString('hex').slice(1)}`,
    subject,
    issuer: issuer?.subjectName ?? subject,
    notBefore: new Date(Math.min(Date.now(), wantedEnd) - BACKDATE_MILLIS),
    notAfter: new Date(Math.min(wantedEnd, issuer?.notAfter.getTime() ?? wantedEnd)),
    publicKey: keys.publicKey,
    signingKey: caKey ? await webcrypto.subtle.importKey('pkcs8', caKey, ALGORITHM, false, ['sign']) : keys.privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: [
      ...extensions,
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuer?.publicKey ?? keys.publicKey),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { certificate: `${certificate.toString('pem')}\n`, key };
}

const leaf = (usage: x509.ExtendedKeyUsage) => [
  new x509.BasicConstraintsExtension(false, undefined, true),
  new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
  new x509.ExtendedKeyUsageExtension([usage]),
];

/** Each CA has a name of its own, because two share the truststore while one is rotated out. */
export const mintCa = (days: number): Promise<KeyPair> =>
  mint(`Portcullis CA ${randomBytes(4).toString('hex')}`, days, [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
  ]);

export const mintClient = (ca: KeyPair, name: string, days: number): Promise<KeyPair> =>
  mint(name, days, leaf(x509.ExtendedKeyUsage.clientAuth), ca);

export function mintServer(ca: KeyPair, hosts: string[], days: number): Promise<KeyPair> {
  const names = hosts.map((value) => ({ type: isIP(value) ? ('ip' as const) : ('dns' as const), value }));
  return mint(
    'portcullis serve',
    days,
    [...leaf(x509.ExtendedKeyUsage.serverAuth), new x509.SubjectAlternativeNameExtension(names)],
    ca,
  );
}

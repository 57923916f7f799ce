import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
/** Either side of now. The clock of Docker's machine may differ from ours. */
const VALID_MS = 7 * 86_400_000;

export interface CertificateAuthority {
  pem: string;
  /** The same certificate, as a key store for Java. */
  javaTrustStore: Buffer;
  issue(hosts: string[]): Promise<SecureContext>;
}

const newKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);

/** JKS with one trusted certificate. Java reads its final digest only when given a password, so that is left empty. */
function javaTrustStore(der: Buffer): Buffer {
  const int = (value: number) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const text = (value: string) => Buffer.from([0, value.length, ...Buffer.from(value)]);
  const [magic, version, entries, trustedCertificate] = [0xfeedfeed, 2, 1, 2];
  const header = [magic, version, entries, trustedCertificate].map(int);
  const [date, digest] = [Buffer.alloc(8), Buffer.alloc(20)];
  return Buffer.concat([...header, text("assay"), date, text("X.509"), int(der.length), der, digest]);
}

/** An authority for one jail. Its key stays in this process's memory. */
export async function createCertificateAuthority(): Promise<CertificateAuthority> {
  const [keys, serverKeys] = await Promise.all([newKeys(), newKeys()]);
  const common = {
    notBefore: new Date(Date.now() - VALID_MS),
    notAfter: new Date(Date.now() + VALID_MS),
    signingAlgorithm: ALGORITHM,
  };
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...common,
    name: "CN=Assay registry gateway",
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const key = KeyObject.from(serverKeys.privateKey).export({ type: "pkcs8", format: "pem" });

  async function issue(hosts: string[]): Promise<SecureContext> {
    const names = hosts.map((host) => host.replace(/^\[(.*)\]$/, "$1"));
    const certificate = await x509.X509CertificateGenerator.create({
      ...common,
      subject: "CN=Registry",
      issuer: root.subject,
      publicKey: serverKeys.publicKey,
      signingKey: keys.privateKey,
      extensions: [
        new x509.SubjectAlternativeNameExtension(
          names.map((value) => ({ type: isIP(value) ? ("ip" as const) : ("dns" as const), value })),
        ),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    return createSecureContext({ key, cert: certificate.toString("pem") });
  }

  return { pem: `${root.toString("pem")}\n`, javaTrustStore: javaTrustStore(Buffer.from(root.rawData)), issue };
}

/** The cause and the fix, where `message` says that the certificate at `url` was refused. */
export function explainCertificate(message: string, url: string): string | undefined {
  const reason = /TLS certificate .* was refused \((.*)\)\./.exec(message)?.[1];
  if (reason === undefined) return undefined;
  const host = new URL(url).hostname.replace(/^\[(.*)\]$/, "$1");
  const replace = "Give the server a certificate made like this, and set CA_FILE to cert.pem:\n" +
    "openssl req -x509 -newkey rsa:2048 -nodes -days 825 -keyout key.pem -out cert.pem " +
    `-subj /CN=${host} -addext subjectAltName=${/^[\d.]+$|:/.test(host) ? "IP" : "DNS"}:${host} ` +
    "-addext basicConstraints=critical,CA:FALSE";
  const advice = /CaUsedAsEndEntity/.test(reason)
    ? `is marked as a certificate authority (CA:TRUE), which Deno refuses for a server even when trusted. ${replace}`
    : /NotValidForName|not valid for name/i.test(reason)
    ? `does not list ${host} among its subject alternative names, which Deno refuses even when trusted (${reason}). ` +
      `Use a listed name in the URL. If none fits: ${replace}`
    : /expired|not ?valid ?yet/i.test(reason)
    ? `has expired or is not valid yet (${reason}). Renew it, or correct this machine's clock.`
    : /UnknownIssuer|BadSignature/.test(reason)
    ? "comes from an authority that is not trusted. Set CA_FILE to that authority's certificate in PEM form or, if " +
      "the server's is self-signed, to the server's own. With a public authority, have the server send its full chain."
    : `was refused (${reason}). ${replace}`;
  return `The certificate at ${url} ${advice}`;
}

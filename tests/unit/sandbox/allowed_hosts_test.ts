import assert from "node:assert/strict";
import { parseAllowedHosts, reachOf } from "../../../src/sandbox/allowed_hosts.ts";
import { isPublicAddress } from "../../../src/clipper/fetch/addresses.ts";
import { UserError } from "../../../src/lib/errors.ts";
import { seeded } from "../../support/random.ts";

Deno.test("the list is read as people type it", () => {
  assert.deepEqual(
    parseAllowedHosts(" Public, Wiki.Example.:080 ,*.Bücher.example,,::1,[0:0::1]:8080,wiki.example:80,\r\n"),
    ["public", "wiki.example:80", "*.xn--bcher-kva.example", "[::1]", "[::1]:8080"],
  );
});

Deno.test("a bad entry is named", () => {
  const entries = [
    "*",
    "*:443",
    "https://a.example",
    "a.example/x",
    "a b",
    "a:0",
    "a:70000",
    "10.0.0.0/8",
    "*.10.0.0.1",
  ];
  for (const entry of [...entries, "a.*.example", "*.a.example:80", "me@a.example", "a;b"]) {
    assert.throws(() => parseAllowedHosts(`public,${entry}`), (error) => error.message.includes(`"${entry}"`), entry);
  }
});

Deno.test("whatever is accepted reads back the same, and Deno's permissions can parse it", () => {
  const random = seeded(5);
  const pieces = ["a", "B", "-", "_", ".", ".", "*.", ":", "80", "1", "[", "]", "::", "ü", "0x", "/"];
  for (let round = 0; round < 3000; round++) {
    const text = random.many(1, 5, () => random.pick(pieces)).join("");
    let hosts;
    try {
      hosts = parseAllowedHosts(text);
    } catch (error) {
      assert.ok(error instanceof UserError, text);
      continue;
    }
    assert.deepEqual(parseAllowedHosts(hosts.join()), hosts, text);
    assert.doesNotThrow(() => Deno.permissions.querySync({ name: "net", host: hosts[0] }), text);
  }
});

Deno.test("only a host named exactly may be private", () => {
  const list = ["wiki.example", "nas.example:8443", "*.news.example"];
  for (
    const [url, expected, underPublic] of [
      ["http://WIKI.example.:81/", "any", "any"],
      ["https://nas.example:8443/", "any", "any"],
      ["https://nas.example/", "none", "public"],
      ["http://news.example/", "public", "public"],
      ["http://a.b.news.example/", "public", "public"],
      ["http://fakenews.example/", "none", "public"],
      ["http://wiki.example.other.example/", "none", "public"],
      ["http://wiki.example@other.example/", "none", "public"],
      ["http://public/", "none", "public"],
      ["ftp://wiki.example/", "none", "none"],
    ]
  ) {
    assert.equal(reachOf(new URL(url), list), expected, url);
    assert.equal(reachOf(new URL(url), [...list, "public"]), underPublic, url);
  }
});

Deno.test("addresses are sorted into public and not, without touching the network", () => {
  const refused = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 169.254.0.7 172.16.0.1 172.31.255.255 192.0.0.8
    192.168.1.1 198.19.0.1 203.0.113.5 224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::10.0.0.1 fc00::1
    fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 2001::1 2001:db8::1 2002:7f00:1:: 64:ff9b::7f00:1 64:ff9b:1::1 localhost
    ::fffe:ffff:ffff ::1:0:0:0 64:ff9a:ffff:: 64:ff9b::1:0:0 100::1 1fff:ffff:: 3fff::1 4000:: 7fff::1 8000:: ffff::1`;
  for (const address of refused.split(/\s+/)) assert.equal(isPublicAddress(address), false, address);
  const allowed =
    "11.0.0.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 2a00::1 64:ff9b::b00:1";
  for (const address of allowed.split(" ")) assert.equal(isPublicAddress(address), true, address);
});

import { BlockList, isIP } from "node:net";

/** IANA's special-purpose ranges that are not globally reachable, with multicast and the reserved block. */
const IPV4: [string, number][] = [
  ["0.0.0.0", 8],
  ["10.0.0.0", 8],
  ["100.64.0.0", 10],
  ["127.0.0.0", 8],
  ["169.254.0.0", 16],
  ["172.16.0.0", 12],
  ["192.0.0.0", 24],
  ["192.0.2.0", 24],
  ["192.88.99.0", 24],
  ["192.168.0.0", 16],
  ["198.18.0.0", 15],
  ["198.51.100.0", 24],
  ["203.0.113.0", 24],
  ["224.0.0.0", 3],
];

/** Inside global unicast (2000::/3): protocol assignments, documentation and 6to4. Then everything above it. */
const IPV6: [string, number][] = [
  ["2001::", 23],
  ["2001:db8::", 32],
  ["2002::", 16],
  ["3fff::", 20],
  ["4000::", 2],
  ["8000::", 1],
];

/** `net.connect` checks each resolved address against this list before it connects there. */
export const NON_PUBLIC: BlockList = new BlockList();
for (const [network, bits] of IPV4) {
  NON_PUBLIC.addSubnet(network, bits, "ipv4");
  // On an IPv6-only network every IPv4 site is reached through NAT64.
  NON_PUBLIC.addSubnet(`64:ff9b::${network}`, 96 + bits, "ipv6");
}
for (const [network, bits] of IPV6) NON_PUBLIC.addSubnet(network, bits, "ipv6");
// Everything below global unicast, except two blocks where the IPv4 address inside decides: IPv4-mapped (::ffff:0:0/96)
// and NAT64 (64:ff9b::/96). Blocking the first would block all of IPv4.
NON_PUBLIC.addRange("::", "::fffe:ffff:ffff", "ipv6");
NON_PUBLIC.addRange("::1:0:0:0", "64:ff9a:ffff:ffff:ffff:ffff:ffff:ffff", "ipv6");
NON_PUBLIC.addRange("64:ff9b::1:0:0", "1fff:ffff:ffff:ffff:ffff:ffff:ffff:ffff", "ipv6");

/** False for anything that is not an IP address, and for one with a zone (`fe80::1%eth0`), which the list cannot read. */
export function isPublicAddress(address: string): boolean {
  const version = isIP(address);
  return version !== 0 && !address.includes("%") && !NON_PUBLIC.check(address, version === 4 ? "ipv4" : "ipv6");
}

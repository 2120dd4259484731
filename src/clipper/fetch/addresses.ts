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

/** Inside global unicast: protocol assignments (Teredo among them), documentation, and 6to4. */
const IPV6: [string, number][] = [["2001::", 23], ["2001:db8::", 32], ["2002::", 16], ["3fff::", 20]];

const special = new BlockList();
for (const [network, bits] of IPV4) {
  special.addSubnet(network, bits, "ipv4");
  // On an IPv6-only network every IPv4 site is reached through NAT64, so the address inside decides.
  special.addSubnet(`64:ff9b::${network}`, 96 + bits, "ipv6");
}
for (const [network, bits] of IPV6) special.addSubnet(network, bits, "ipv6");

const routable = new BlockList();
routable.addSubnet("2000::", 3, "ipv6");
routable.addSubnet("64:ff9b::", 96, "ipv6");

/** False for anything that is not an IP address, and for IPv4 addresses dressed as IPv6. */
export function isPublicAddress(address: string): boolean {
  const version = isIP(address);
  if (version === 4) return !special.check(address, "ipv4");
  return version === 6 && routable.check(address, "ipv6") && !special.check(address, "ipv6");
}

/** For `net.connect`, which asks it about each resolved address before connecting there. */
export const NON_PUBLIC: BlockList = Object.assign(new BlockList(), {
  check: (address: string): boolean => !isPublicAddress(address),
});

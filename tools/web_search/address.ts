import ipaddr from 'ipaddr.js'

/** All other IPv6 space is special or unassigned, though ipaddr.js calls some of it unicast. */
const GLOBAL_IPV6 = '2000::/3'

/** Azure's service for its own machines has an address that looks public. */
const AZURE_HOST = '168.63.129.16/32'

export interface AddressRules {
  /** Ranges that the operator opened. */
  allowed: string[]
  /** This machine's. A firewall in front of it doesn't see connections from within. */
  own: string[]
}

/** Whether pages may be read from an IP address. It makes no connection. */
export function mayReadFrom(text: string, { allowed, own }: AddressRules): boolean {
  // ipaddr.js reads `::1.2.3.4` as the mapped form of 1.2.3.4, and the system as another address.
  if (!ipaddr.isValid(text) || /^::\d+\./.test(text)) return false
  const address = ipaddr.process(text)
  const isIn = (range: string) => {
    const [base, bits] = ipaddr.parseCIDR(range)
    return base.kind() === address.kind() && address.match(base, bits)
  }
  if (allowed.some(isIn)) return true
  if (isIn(AZURE_HOST) || own.some((each) => String(ipaddr.process(each)) === String(address))) return false
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || isIn(GLOBAL_IPV6))
}

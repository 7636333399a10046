import { ParameterError } from '../../../sdk/read-arguments.ts'

export type Bindings = Record<string, { HostIp: string; HostPort: string }[]>

const PORT = /^(?:(\[[^\]]+\]|[^:]*):(?=.*:))?(?:(\d+(?:-\d+)?|):)?(\d+(?:-\d+)?)(?:\/(tcp|udp|sctp))?$/

function portsIn(range: string): number[] {
  const [first = 0, last = first] = range.split('-').map(Number)
  return last > 65535 ? [] : Array.from({ length: last - first + 1 }, (_, index) => first + index)
}

/** From `[[ADDRESS:]HOST_PORT:]PORT[/PROTOCOL]`, in which ports may be ranges, to the API's bindings. */
export function bindingsOf(given: readonly string[], usualAddress: string, parameter: string): Bindings {
  const bindings: Bindings = {}
  for (const each of given) {
    const [, address = usualAddress, outer = '', inner, protocol = 'tcp'] = PORT.exec(each.trim()) ?? []
    const [inside, outside] = [inner ? portsIn(inner) : [], portsIn(outer)]
    if (
      inside.length === 0 ||
      outside.length === 0 ||
      (outer && inside.length > 1 && outside.length !== inside.length)
    ) {
      const hint = 'Write it as 8080:80, 127.0.0.1:8080:80/udp or 90-91:90-91, in quotes.'
      throw new ParameterError(parameter, `bad port "${each}" in ${parameter}`, hint)
    }
    for (const [index, port] of inside.entries()) {
      const key = `${port}/${protocol}`
      const HostPort = outer && inside.length > 1 ? String(outside[index]) : outer
      bindings[key] = [...(bindings[key] ?? []), { HostIp: address.replace(/^\[|\]$/g, ''), HostPort }]
    }
  }
  return bindings
}

// The state folder's records. Whatever is damaged in one counts as missing.
import type { Login } from '../../connection/known-instances.ts'

/** A region that `up` used, and what its tasks said about reaching it. Never a credential. */
export interface Visit {
  readonly region: string
  readonly account: string
  /** Tells AWS, each stand-in for it and each life of the sandbox apart. */
  readonly endpointKey: string
  readonly origin: string | undefined
  readonly profile?: string | undefined
  readonly endpoint?: string | undefined
}

export interface HostRecord {
  readonly login?: Login | undefined
  readonly groups?: readonly string[] | undefined
  /** As JSON, and without secrets. */
  readonly variables?: string | undefined
  /** A command has run on it. */
  readonly reached?: boolean | undefined
  /** The key of the first login, which outlasts a change of key in the file. */
  readonly firstKeyFile?: string | undefined
}

type Unchecked = Readonly<Record<string, unknown>>

function parsed(json: string | undefined): Unchecked {
  try {
    return Object(JSON.parse(json ?? '{}'))
  } catch {
    return {}
  }
}

const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined)
const texts = (value: unknown) =>
  Array.isArray(value) && value.every((each) => typeof each === 'string') ? value : undefined

/** The names of the folder and the file say where the stack is, so no damage to the content hides a region. */
export function readVisit(folder: string, region: string, json: string | undefined): Visit | undefined {
  const [, endpointKey, account] = /^(aws|(?:sandbox|endpoint)\.\w+)-([\w.-]+)$/.exec(folder) ?? []
  if (!endpointKey || !account || !/^[a-z][a-z\d-]*$/i.test(region)) return undefined
  const { origin, profile, endpoint } = parsed(json)
  return { region, account, endpointKey, origin: text(origin), profile: text(profile), endpoint: text(endpoint) }
}

export function readHostRecord(json: string | undefined): HostRecord {
  const { login, groups, variables, reached, firstKeyFile } = parsed(json)
  const record = {
    login: readLogin(Object(login)),
    groups: texts(groups),
    variables: text(variables),
    reached: reached === true || undefined,
    firstKeyFile: text(firstKeyFile),
  }
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined))
}

function readLogin(given: Unchecked): Login | undefined {
  const [host, address] = [text(given.host), text(given.address)]
  if (!host || !address) return undefined
  const port = typeof given.port === 'number' ? given.port : undefined
  const sshArguments = texts(given.sshArguments) ?? []
  return {
    host,
    address,
    port,
    user: text(given.user),
    keyFile: text(given.keyFile),
    sshArguments,
    via: text(given.via),
  }
}

// The grammar of policies. Nothing here evaluates one.
import { ApiError } from '../api/api-error.ts'

type Fields = Record<string, unknown>

const VERSIONS: unknown[] = [undefined, '2008-10-17', '2012-10-17']
const POLICY_FIELDS = /^(?:Version|Id|Statement)$/
const STATEMENT_FIELDS = /^(?:Sid|Effect|Condition|(?:Not)?(?:Action|Resource|Principal))$/
const PRINCIPAL_FIELDS = /^(?:AWS|Service|Federated|CanonicalUser)$/

const malformed = (message = 'Syntax errors in policy.') => new ApiError('MalformedPolicyDocument', message)
const isObject = (value: unknown): value is Fields => typeof value === 'object' && !!value && !Array.isArray(value)

function fieldsOf(value: unknown, allowed: RegExp): Fields {
  if (!isObject(value) || !Object.keys(value).every((name) => allowed.test(name))) throw malformed()
  return value
}

function textsOf(value: unknown = []): string[] {
  const items = [value].flat()
  if (!items.every((item) => typeof item === 'string')) throw malformed()
  return items
}

/** The value of a field or of its `Not` form. A statement cannot have both. */
function either(statement: Fields, name: string): unknown {
  if (name in statement && `Not${name}` in statement) throw malformed()
  return statement[name] ?? statement[`Not${name}`]
}

function parse(document: string): { policy: Fields; statements: Fields[] } {
  let json: unknown
  try {
    json = JSON.parse(document)
  } catch {
    throw malformed('This policy contains invalid Json')
  }
  const policy = fieldsOf(json, POLICY_FIELDS)
  const statements = [policy.Statement ?? []].flat().map((each) => fieldsOf(each, STATEMENT_FIELDS))
  if (!VERSIONS.includes(policy.Version) || statements.length === 0) throw malformed()
  for (const statement of statements) {
    const { Effect, Condition = {} } = statement
    if ((Effect !== 'Allow' && Effect !== 'Deny') || !isObject(Condition)) throw malformed()
    const actions = textsOf(either(statement, 'Action'))
    if (actions.length === 0) throw malformed('Policy statement must contain actions.')
    const bare = actions.find((action) => action !== '*' && !/^[^:]+:[^:]+$/.test(action))
    if (bare !== undefined) throw malformed(`The action '${bare}' must be prefaced by a service, as in ec2:${bare}.`)
  }
  const ids = statements.flatMap(({ Sid }) => (Sid ? [Sid] : []))
  if (new Set(ids).size < ids.length) throw malformed('Statement IDs (SID) in a single policy must be unique.')
  return { policy, statements }
}

export function checkPermissionsPolicy(document: string): void {
  for (const statement of parse(document).statements) {
    if (either(statement, 'Principal')) throw malformed('Policy document should not specify a principal.')
    const resources = textsOf(either(statement, 'Resource'))
    if (resources.length === 0) throw malformed('Policy statement must contain resources.')
    const wrong = resources.find((resource) => resource !== '*' && !resource.startsWith('arn:'))
    if (wrong !== undefined) throw malformed(`Resource ${wrong} must be in ARN format or "*".`)
  }
}

const unwrapped = (items: string[]) => (items.length === 1 ? items[0] : items)

function storedPrincipal(principal: unknown): Fields {
  if (principal === undefined) throw malformed('Missing required field Principal')
  const inFull = (name: string) => (/^\d{12}$/.test(name) ? `arn:aws:iam::${name}:root` : name)
  const kinds = Object.entries(fieldsOf(principal, PRINCIPAL_FIELDS))
  if (kinds.length === 0) throw malformed('Missing required field Principal')
  return Object.fromEntries(kinds.map(([kind, names]) => [kind, unwrapped(textsOf(names).map(inFull))]))
}

/** IAM does not keep a trust policy as it was written: a list of one loses its brackets, and an account becomes an ARN. */
export function storedTrustPolicy(document: string): string {
  const { policy, statements } = parse(document)
  const Statement = statements.map((statement) => {
    if (either(statement, 'Resource')) throw malformed('Has prohibited field Resource')
    const action = 'Action' in statement ? 'Action' : 'NotAction'
    const Principal = storedPrincipal(either(statement, 'Principal') && statement.Principal)
    return { ...statement, Principal, [action]: unwrapped(textsOf(statement[action])) }
  })
  return JSON.stringify({ Version: '2008-10-17', ...policy, Statement })
}

/** White space does not count towards a quota. */
export const sizeOf = (document: string) => document.replace(/\s/g, '').length

/** Replies give a document URL-encoded. */
export const encodeDocument = (document: string) => encodeURIComponent(document)

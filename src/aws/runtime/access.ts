// How a task and the environment say to reach AWS.
export interface Access {
  readonly region?: string | undefined
  readonly profile?: string | undefined
  readonly endpoint?: string | undefined
  /** Those that the environment gives for single services, by the variable's name. */
  readonly serviceEndpoints?: ReadonlyMap<string, string> | undefined
  readonly accessKey?: string | undefined
  readonly secretKey?: string | undefined
  readonly sessionToken?: string | undefined
  /** The profile and the keys both come from the environment, so neither has the last word. */
  readonly isAmbiguous?: boolean | undefined
  readonly validateCerts?: boolean | undefined
  readonly caBundle?: string | undefined
}

/** Adds the variables that Ansible and boto read and the JavaScript SDK does not. Empty text counts as not given. */
export function withEnvironment(access: Access, env: NodeJS.ProcessEnv): Access {
  const usual = env.AWS_ENDPOINT_URL_EC2 || env.AWS_ENDPOINT_URL || env.AWS_URL || env.EC2_URL || undefined
  const endpoint = access.endpoint || usual
  return {
    ...loginOf(access, env),
    region: access.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || env.EC2_REGION || undefined,
    endpoint,
    serviceEndpoints: endpoint === usual ? serviceEndpointsIn(env) : undefined,
    validateCerts: access.validateCerts !== false,
    caBundle: access.caBundle || env.AWS_CA_BUNDLE || undefined,
  }
}

function loginOf({ profile, accessKey, secretKey, sessionToken }: Access, env: NodeJS.ProcessEnv): Access {
  if (profile || accessKey || secretKey) {
    return {
      profile: profile || undefined,
      accessKey: accessKey || undefined,
      secretKey: secretKey || undefined,
      sessionToken: sessionToken || undefined,
    }
  }
  const usual = env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || undefined
  if (!(usual && env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY)) return { profile: usual }
  return {
    profile: usual,
    accessKey: env.AWS_ACCESS_KEY_ID,
    secretKey: env.AWS_SECRET_ACCESS_KEY,
    sessionToken: env.AWS_SESSION_TOKEN || undefined,
    isAmbiguous: true,
  }
}

const serviceEndpointsIn = (env: NodeJS.ProcessEnv) =>
  new Map(
    Object.entries(env).flatMap(([name, url]) => (name.startsWith('AWS_ENDPOINT_URL_') && url ? [[name, url]] : [])),
  )

/** Real credentials are dropped too: resolving a profile can itself call AWS. */
export const confinedTo = ({ region = 'us-east-1' }: Access, endpoint: string): Access => ({
  region,
  endpoint,
  accessKey: 'SANDBOX',
  secretKey: 'not-a-real-secret-key',
})

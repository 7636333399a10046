import { posix } from 'node:path'
import { hostPath, sh } from '../../../connection/script.ts'
import { MusterError, TaskFailure } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { type Change, hostModule } from '../../sdk/host-module.ts'
import { boolean, oneOf, path, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { survey } from '../shared/survey.ts'
import { COLLECTIONS, daemonParams, docker, dockerChange, needsClient } from './client.ts'

const DOCKER_HUB = 'https://index.docker.io/v1/'

interface Configuration {
  readonly auths?: Readonly<Record<string, { readonly auth?: string }>>
  readonly credsStore?: string
  readonly credHelpers?: Readonly<Record<string, string>>
}

/** The client stores a login under the registry's host, and Docker Hub's under one URL. */
function keyOf(registry: string): string {
  const [name = ''] = registry.replace(/^https?:\/\//, '').split('/')
  return /^((index|registry-1)\.)?docker\.io$/.test(name) ? DOCKER_HUB : name
}

function parseConfiguration(text: string, file: string): Configuration {
  try {
    return JSON.parse(text.trim() || '{}')
  } catch {
    // The parser's own message would quote the file, logins and all.
    throw new MusterError(`${file} is not JSON`, { hint: 'Mend it, or remove it and log in again.' })
  }
}

/** As `user:password`. */
async function storedLogin(host: Host, { auths = {}, credsStore, credHelpers }: Configuration, key: string) {
  const helper = credHelpers?.[key] ?? credsStore
  if (!helper) {
    const [, entry] = Object.entries(auths).find(([name]) => keyOf(name) === key) ?? []
    return entry?.auth ? Buffer.from(entry.auth, 'base64').toString() : undefined
  }
  const { status, stdout } = await host.run(sh`${`docker-credential-${helper}`} get`, { stdin: key, foreign: true })
  const { Username, Secret } = status === 0 ? JSON.parse(stdout.toString()) : ({} as never)
  return Username ? `${Username}:${Secret}` : undefined
}

export const dockerLogin = hostModule({
  name: 'docker_login',
  collections: COLLECTIONS,
  summary: 'Log in to a registry, or out of it.',
  notes: ['A login that is already stored is not tried again, unless `reauthorize` is set.'],
  params: {
    registry_url: text().default(DOCKER_HUB).aliases('registry', 'url'),
    username: text(),
    password: text().secret(),
    state: oneOf('present', 'absent').default('present'),
    reauthorize: boolean().default(false).aliases('reauth'),
    config_path: path()
      .default('~/.docker/config.json')
      .aliases('dockercfg_path')
      .describe('A file named `config.json`.'),
    ...daemonParams,
  },

  async observe(host, args) {
    const { config_path, registry_url } = args
    if (posix.basename(config_path) !== 'config.json') {
      throw new ParameterError(
        'config_path',
        "config_path must end in config.json, the only name that Docker's client reads",
      )
    }
    const file = hostPath(config_path)
    const found = await survey(host, { client: needsClient(args), text: sh`[ ! -e ${file} ] || cat ${file} || exit` })
    return storedLogin(host, parseConfiguration(found.text.text, config_path), keyOf(registry_url))
  },

  decide(args, stored) {
    const { registry_url, username, password } = args
    const [folder, registry] = [['--config', hostPath(posix.dirname(args.config_path))], keyOf(registry_url)]
    if (args.state === 'absent') {
      return {
        changes: stored ? [dockerChange(args, folder, 'logout', '--', registry)] : [],
        fields: { login_result: {} },
      }
    }
    if (!username || password === undefined) {
      throw new ParameterError(username ? 'password' : 'username', 'username and password are needed to log in')
    }
    const changed = stored !== `${username}:${password}`
    const logIn: Change = async (host) => {
      const command = docker(args, folder, 'login', '--username', username, '--password-stdin', '--', registry)
      const { status, stderr } = await host.run(command, { stdin: password, foreign: true })
      if (status !== 0)
        throw new TaskFailure(`logging in to ${registry_url} as ${username} failed: ${stderr.toString().trim()}`)
      return undefined
    }
    const login_result = { serveraddress: registry_url, username }
    return { changes: changed || args.reauthorize ? [logIn] : [], fields: { changed, login_result } }
  },
})

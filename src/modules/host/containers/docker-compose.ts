import { hostPath, lines, option, sh, type Word } from '../../../connection/script.ts'
import { TaskFailure } from '../../../core/errors.ts'
import { dumpJson } from '../../../python/json.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, dictionary, integer, listOf, oneOf, path, text } from '../../sdk/params.ts'
import { atMostOne, ParameterError } from '../../sdk/read-arguments.ts'
import { rowsOf } from '../shared/program-output.ts'
import { clientParams, docker, needsClient } from './client.ts'
import { actionsIn, containersIn, isChange, itemsIn } from './compose-output.ts'
import { options } from './values.ts'

const params = {
  project_src: path(),
  project_name: text(),
  files: listOf(path()),
  definition: dictionary().describe('In place of `project_src`. It needs `project_name`.'),
  env_files: listOf(path()),
  profiles: listOf(text()),
  services: listOf(text()).default([]),
  state: oneOf('present', 'stopped', 'restarted', 'absent').default('present'),
  pull: oneOf('policy', 'always', 'missing', 'never').default('policy'),
  build: oneOf('policy', 'always', 'never').default('policy'),
  ignore_build_events: boolean().default(true),
  recreate: oneOf('auto', 'always', 'never').default('auto'),
  dependencies: boolean().default(true),
  scale: options(),
  wait: boolean().default(false),
  wait_timeout: integer(),
  timeout: integer().describe('Seconds that a container is given to stop.'),
  renew_anon_volumes: boolean().default(false),
  remove_orphans: boolean().default(false),
  remove_volumes: boolean().default(false),
  remove_images: oneOf('all', 'local'),
  assume_yes: boolean().default(false),
  check_files_existing: boolean().default(true),
  ...clientParams,
}
type Wanted = Arguments<typeof params>

const USUAL_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yaml', 'docker-compose.yml']

/** Compose would look in the folders above, and so might act on another project. */
function enterProject({ project_src, files, check_files_existing }: Wanted) {
  if (!project_src) return undefined
  const missing = `cannot find any of ${USUAL_FILES.join(', ')} in ${project_src}`
  const looks = check_files_existing && !files?.length
  return lines([
    sh`cd ${hostPath(project_src)} 2>/dev/null || { echo ${`cannot find the folder ${project_src}`} >&2; exit 1; }`,
    looks && sh`[ -n "$(ls ${USUAL_FILES} 2>/dev/null)" ] || { echo ${missing} >&2; exit 1; }`,
  ])
}

async function compose(host: Host, wanted: Wanted, words: Word, followed = false) {
  const { definition, project_name, files = [], env_files = [], profiles = [] } = wanted
  const command = docker(wanted, [
    ['compose', '--ansi', 'never', '--progress', 'plain', option('--project-name', project_name || undefined)],
    definition ? ['--file', '-'] : files.map((file) => ['--file', hostPath(file)]),
    env_files.map((file) => ['--env-file', hostPath(file)]),
    profiles.map((profile) => ['--profile', profile]),
    words,
  ])
  const script = lines([needsClient(wanted), enterProject(wanted), command])
  const completed = await host.run(script, { stdin: definition && dumpJson(definition), foreign: true, followed })
  const [stdout, stderr] = [completed.stdout.toString(), completed.stderr.toString()]
  if (completed.status === 0) return { stdout, stderr }
  if (/unknown (flag: --(ansi|progress)|command)|is not a docker command/.test(stderr)) {
    throw new TaskFailure("this host lacks Docker's Compose plugin, 2.19 or later", {}, { hint: 'Install it first.' })
  }
  const reason = rowsOf(stderr).at(-1)?.trim() ?? `Compose ended with status ${completed.status}`
  throw new TaskFailure(reason, { rc: completed.status, stdout, stderr, actions: actionsIn(stderr) })
}

function upFlags(wanted: Wanted): Word {
  return [
    ['--no-color', '--quiet-pull', wanted.pull !== 'policy' && ['--pull', wanted.pull]],
    { policy: undefined, always: '--build', never: '--no-build' }[wanted.build],
    { auto: undefined, always: '--force-recreate', never: '--no-recreate' }[wanted.recreate],
    [!wanted.dependencies && '--no-deps', wanted.remove_orphans && '--remove-orphans'],
    [wanted.renew_anon_volumes && '--renew-anon-volumes', wanted.assume_yes && '-y'],
    Object.entries(wanted.scale ?? {}).map((pair) => ['--scale', pair.join('=')]),
  ]
}

async function reachState(host: Host, wanted: Wanted) {
  const run = (...words: Word[]) =>
    compose(
      host,
      wanted,
      [words, option('--timeout', wanted.timeout), host.check && '--dry-run', '--', wanted.services],
      true,
    )
  switch (wanted.state) {
    case 'present': {
      const waiting = wanted.wait && !host.check && ['--wait', option('--wait-timeout', wanted.wait_timeout)]
      return [await run('up', '--detach', upFlags(wanted), waiting)]
    }
    case 'restarted':
      return [await run('restart', !wanted.dependencies && '--no-deps')]
    case 'absent': {
      const more = [wanted.remove_orphans && '--remove-orphans', wanted.remove_volumes && '--volumes']
      return [await run('down', more, option('--rmi', wanted.remove_images))]
    }
    case 'stopped': {
      const created = await run('up', '--no-start', upFlags(wanted))
      // Compose says that it stops even what has stopped.
      const running = await compose(host, wanted, ['ps', '--quiet', '--', wanted.services])
      return running.stdout.trim() ? [created, await run('stop')] : [created]
    }
  }
}

export const dockerCompose = hostModule({
  name: 'docker_compose_v2',
  collections: ['community.docker'],
  summary: 'Bring a Compose project up, stop it, restart it or take it down.',
  notes: ['The host needs Compose 2.19 or later. Check mode is its `--dry-run`.'],
  params,

  async act(host, wanted) {
    atMostOne(wanted, 'definition', 'project_src')
    if (wanted.definition && wanted.files?.length) atMostOne(wanted, 'definition', 'files')
    if (!wanted.project_src && !(wanted.definition && wanted.project_name)) {
      throw new ParameterError('project_src', 'project_src is needed, or definition with project_name')
    }
    const runs = await reachState(host, wanted)
    const joined = (stream: 'stdout' | 'stderr') => runs.flatMap((run) => run[stream] || []).join('\n')
    const actions = actionsIn(joined('stderr'))
    const [containers, images] = await Promise.all([
      compose(host, wanted, ['ps', '--all', '--no-trunc', '--format', 'json']),
      // It fails if a container's image has since been removed, which is no reason to fail the task.
      compose(host, wanted, ['images', '--format', 'json']).catch(unlessFailure),
    ])
    return {
      fields: {
        changed: actions.some((action) => isChange(action, !wanted.ignore_build_events)),
        actions,
        containers: containersIn(containers.stdout),
        images: itemsIn(images?.stdout ?? '', 'ID'),
        stdout: joined('stdout') || undefined,
        stderr: joined('stderr') || undefined,
      },
    }
  },
})

function unlessFailure(error: unknown): undefined {
  if (!(error instanceof TaskFailure)) throw error
}

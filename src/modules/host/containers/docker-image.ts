import { hostPath, option, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, oneOf, path, record, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { COLLECTIONS, daemonParams, type Inspected, inspect, isId, runDocker } from './client.ts'
import { buildImage, buildParams } from './image-build.ts'
import { canonicalName, withTag } from './image-name.ts'
import { options } from './values.ts'

const params = {
  name: text().required(),
  tag: text().default('latest'),
  state: oneOf('present', 'absent').default('present').oldChoices({ build: 'present' }),
  source: oneOf('pull', 'build', 'load', 'local').describe(
    'If it is left out, `build` or `load_path` decides, else `pull`.',
  ),
  build: record(buildParams),
  load_path: path(),
  pull: record({ platform: text() }),
  repository: text().describe('Another name to give the image.'),
  push: boolean().default(false),
  archive_path: path(),
  force_source: boolean().default(false),
  force_tag: boolean().default(false),
  force_absent: boolean().default(false),
  force: boolean().default(false).describe('The old spelling of the three above together.'),
  path: path().aliases('build_path').describe('The old spelling of `build.path`.'),
  dockerfile: text().describe('With `path`.'),
  buildargs: options().describe('With `path`.'),
  nocache: boolean().describe('With `path`.'),
  ...daemonParams,
}
type Wanted = Arguments<typeof params>

const nameOf = ({ name, tag }: Wanted) => withTag(name, tag || 'latest')
const imageNamed = (host: Host, wanted: Wanted, name: string) => inspect(host, wanted, 'image', name)

/** How the image is come by: what that is called, and the work, which may give a log. */
function sourceOf(wanted: Wanted): { action: string; obtain(host: Host): Promise<string | undefined> } | undefined {
  const { path, dockerfile, buildargs, nocache, load_path } = wanted
  const name = nameOf(wanted)
  const build = wanted.build ?? (path ? { path, dockerfile, args: buildargs, nocache } : undefined)
  const source = wanted.source ?? (build ? 'build' : load_path ? 'load' : 'pull')
  if (source === 'local') return undefined
  if (source === 'build') {
    if (!build) throw new ParameterError('build', 'with "source: build", build.path is needed')
    return { action: `Built image ${name} from ${build.path}`, obtain: (host) => buildImage(host, wanted, name, build) }
  }
  const running =
    (...words: Parameters<typeof runDocker>[2][]) =>
    async (host: Host) =>
      void (await runDocker(host, wanted, words, { followed: true }))
  if (source === 'pull') {
    if (isId(name)) throw new ParameterError('name', `${name} is an id, which cannot be pulled`)
    return {
      action: `Pulled image ${name}`,
      obtain: running('pull', option('--platform', wanted.pull?.platform), '--', name),
    }
  }
  if (!load_path) throw new ParameterError('load_path', 'with "source: load", load_path is needed')
  return { action: `Loaded image ${name} from ${load_path}`, obtain: running('load', '--input', hostPath(load_path)) }
}

interface Step {
  readonly changed: boolean
  readonly action?: string
}
const NOTHING: Step = { changed: false }

async function tagImage(host: Host, wanted: Wanted, image: Inspected | undefined, target: string): Promise<Step> {
  const had = await imageNamed(host, wanted, target)
  if (had && (had.Id === image?.Id || !(wanted.force_tag || wanted.force))) return NOTHING
  if (!host.check) await runDocker(host, wanted, ['tag', '--', nameOf(wanted), target])
  return { changed: true, action: `Tagged image ${nameOf(wanted)} to ${target}` }
}

async function pushImage(host: Host, wanted: Wanted, target: string): Promise<Step> {
  const said = host.check ? '' : await runDocker(host, wanted, ['push', '--', target], { followed: true })
  return { changed: host.check || /: (Pushed|Mounted from .*)$/m.test(said), action: `Pushed image ${target}` }
}

async function archiveImage(host: Host, wanted: Wanted, image: Inspected | undefined, file: string): Promise<Step> {
  const name = nameOf(wanted)
  const { stdout } = await host.run(sh`tar -xOf ${hostPath(file)} manifest.json`)
  const holds = (text: string) => stdout.includes(text)
  if (image && holds(image.Id.replace('sha256:', '')) && (isId(name) || holds(`"${canonicalName(name)}"`)))
    return NOTHING
  if (!host.check) await runDocker(host, wanted, ['save', '--output', hostPath(file), '--', name])
  return { changed: true, action: `Archived image ${name} to ${file}` }
}

export const dockerImage = hostModule({
  name: 'docker_image',
  collections: COLLECTIONS,
  summary: 'Pull, build, load, tag, push, save or remove an image.',
  params,

  observe: (host, wanted) => imageNamed(host, wanted, nameOf(wanted)),

  async act(host, wanted, had) {
    const name = nameOf(wanted)
    if (wanted.state === 'absent') {
      if (!had) return { fields: { changed: false, actions: [], image: {} } }
      if (!host.check)
        await runDocker(host, wanted, ['rmi', (wanted.force_absent || wanted.force) && '--force', '--', name])
      return { fields: { changed: true, actions: [`Removed image ${name}`], image: { state: 'Deleted' } } }
    }
    const source = sourceOf(wanted)
    const obtains = source && (!had || wanted.force_source || wanted.force)
    const stdout = obtains && !host.check ? await source.obtain(host) : undefined
    const image = obtains && !host.check ? await imageNamed(host, wanted, name) : had
    if (!image && !(obtains && host.check)) {
      throw new MusterError(`cannot find the image ${name} ${source ? `in ${wanted.load_path}` : 'on this host'}`)
    }
    const steps: Step[] = obtains ? [{ changed: host.check || image?.Id !== had?.Id, action: source.action }] : []
    if (wanted.archive_path) steps.push(await archiveImage(host, wanted, image, wanted.archive_path))
    const tag = /:([^/:]+)$/.exec(isId(name) || name.includes('@') ? '' : name)?.[1] ?? wanted.tag
    const target = wanted.repository ? withTag(wanted.repository, tag) : name
    if (wanted.repository) steps.push(await tagImage(host, wanted, image, target))
    if (wanted.push) steps.push(await pushImage(host, wanted, target))
    const latest = (wanted.repository || wanted.push) && !host.check ? await imageNamed(host, wanted, target) : image
    const actions = steps.flatMap(({ action }) => action ?? [])
    return { fields: { changed: steps.some(({ changed }) => changed), actions, image: latest ?? {}, stdout } }
  },
})

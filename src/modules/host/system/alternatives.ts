import { hostPath, lines, sh, type Word } from '../../../connection/script.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { integer, listOf, oneOf, path, record, refused, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { needs, PLAIN_LANGUAGE, SYSTEM_PATH, survey } from '../shared/survey.ts'
import { expandOnHost } from '../shared/words.ts'

/** Reads `--display`, as Debian's program and Red Hat's write it. */
export function parseDisplay(text: string) {
  const choices = text.matchAll(/^(\/.*?) -(?: family \S+)? priority (-?\d+)\n((?: +(?:slave|follower) .*\n)*)/gm)
  return {
    manual: /^\S+ - (manual mode|status is manual)/.test(text),
    current: /link currently points to (.*)/.exec(text)?.[1],
    link: /^ +link \S+ is (.*)/m.exec(text)?.[1],
    choices: [...choices].map(([, path, priority, followers = '']) => ({
      path,
      priority: Number(priority),
      followers: [...followers.matchAll(/(\S+): (\/.*)/g)].map(([, name, target]) => `${name} ${target}`).sort(),
    })),
  }
}

export const alternatives = hostModule({
  name: 'alternatives',
  collections: ['community.general'],
  summary: 'Choose which program a generic name, such as `editor`, stands for.',
  params: {
    name: text().required(),
    path: path().required().describe('The real program.'),
    link: path().describe('The generic link. It is needed for a new name.'),
    priority: integer(),
    state: oneOf('selected', 'present', 'auto', 'absent').default('selected'),
    subcommands: listOf(record({ name: text().required(), link: path().required(), path: path().required() }))
      .aliases('slaves')
      .describe('Links that follow the main one.'),
    family: refused('Name the program with path.'),
  },

  async observe(host, { name, path, subcommands }) {
    const { display, program } = await survey(host, {
      tool: needs('update-alternatives'),
      display: sh`${PLAIN_LANGUAGE}; update-alternatives --display ${name}`,
      program: sh`printf %s ${hostPath(path)}; [ -e ${hostPath(path)} ]`,
    })
    const expanded = subcommands?.map(async (each) => ({ ...each, path: await expandOnHost(host, each.path) }))
    return {
      subcommands: expanded && (await Promise.all(expanded)),
      ...parseDisplay(display.text),
      path: program.text,
      exists: program.ok,
    }
  },

  decide({ name, link, priority, state }, found) {
    const { path, subcommands, exists, current, manual } = found
    const choice = found.choices.find((each) => each.path === path)
    const commands: Word[] = []
    const followers = subcommands?.map((each) => `${each.name} ${each.path}`).sort()
    const outdated =
      !choice ||
      (priority ?? choice.priority) !== choice.priority ||
      String(followers ?? choice.followers) !== String(choice.followers)
    if (state === 'absent' && choice) commands.push(['--remove', name, path])
    if (state !== 'absent' && outdated) {
      const generic = link === undefined ? found.link : hostPath(link)
      if (!exists) throw new ParameterError('path', `Specified path ${path} does not exist`)
      if (!generic) throw new ParameterError('link', `${name} is new here, so link is needed`)
      const more = subcommands?.map((each) => ['--slave', hostPath(each.link), each.name, each.path])
      commands.push(['--install', generic, name, path, priority ?? choice?.priority ?? 50, more])
    }
    if (state === 'selected' && current !== path) commands.push(['--set', name, path])
    if (state === 'auto' && manual) commands.push(['--auto', name])
    const scripts = commands.map((words) => sh`update-alternatives ${words}`)
    return {
      changes: scripts.map((script) => lines([SYSTEM_PATH, script])),
      differences: scripts.map(({ text }) => ({ note: text })),
    }
  },
})

import { Help } from '@oclif/core'

export const JOBS = {
  'MAKE A STACK': ['init', 'plan', 'up', 'status', 'stop', 'start', 'down', 'reap'],
  'WORK ON ITS HOSTS': ['ssh', 'exec', 'cp', 'console', 'image'],
  "IN PLACE OF ANSIBLE'S PROGRAMS": ['run', 'inventory', 'vault', 'install'],
  'WRITE AND REHEARSE': ['check', 'doc', 'schema', 'sandbox', 'completion'],
}

/** Lists the commands by job, and not by the alphabet. */
export class GroupedHelp extends Help {
  protected override async showRootHelp(): Promise<void> {
    const summaryOf = (name: string) =>
      this.config.findCommand(name)?.summary ?? this.config.findTopic(name)?.description
    const width = Math.max(...Object.values(JOBS).flatMap((names) => names.map((name) => name.length)))
    const sections = Object.entries(JOBS).map(([job, names]) => {
      const rows = names.map((name) => [name.padEnd(width), summaryOf(name)])
      return this.section(job, this.renderList(rows, { indentation: 2, spacer: '\n' }))
    })
    this.log([this.formatRoot(), ...sections, ''].join('\n\n').trimEnd())
  }
}

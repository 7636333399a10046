import { Args, Command } from '@oclif/core'

export default class Doc extends Command {
  static override summary = "Show a module's parameters, or list the modules."
  static override examples = ['<%= config.bin %> doc', '<%= config.bin %> doc ec2_instance']
  static override args = { module: Args.string({ ignoreStdin: true, description: 'Any of its names.' }) }

  async run(): Promise<void> {
    const { args } = await this.parse(Doc)
    const { moduleDoc, moduleList } = await import('../src/cli/doc.ts')
    this.log(args.module === undefined ? moduleList() : moduleDoc(args.module))
  }
}

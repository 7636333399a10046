import { Args, Command } from '@oclif/core'
import { runFlags } from './flags.ts'

export default class Doc extends Command {
  static override summary = "Show a module's parameters, or list the modules."
  static override examples = ['<%= config.bin %> doc', '<%= config.bin %> doc ec2_instance']
  static override args = { module: Args.string({ ignoreStdin: true, description: 'Any of its names.' }) }
  static override flags = { 'module-path': runFlags['module-path'] }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Doc)
    const { moduleDoc, moduleList } = await import('../src/cli/doc.ts')
    const folders = flags['module-path']
    this.log(args.module === undefined ? moduleList(folders) : moduleDoc(args.module, folders))
  }
}

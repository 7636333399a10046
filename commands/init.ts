import { Args, Command } from '@oclif/core'

export default class Init extends Command {
  static override summary = 'Start a project from a template, or list the templates.'
  static override examples = [
    '<%= config.bin %> init',
    '<%= config.bin %> init web',
    '<%= config.bin %> init three-tier shop',
  ]
  static override args = {
    template: Args.string({ ignoreStdin: true, description: 'Which one.' }),
    folder: Args.string({
      ignoreStdin: true,
      default: '.',
      description: 'Where its files go. Nothing is overwritten.',
    }),
  }

  async run(): Promise<void> {
    const { args } = await this.parse(Init)
    const { init, templateList } = await import('../src/cli/init.ts')
    const { root } = this.config
    this.log(args.template === undefined ? templateList(root) : init(root, args.template, args.folder))
  }
}

import { Args, Command } from '@oclif/core'

export default class Completion extends Command {
  static override summary = 'Print a script that gives your shell Tab completion.'
  static override examples = [
    { description: 'In ~/.bashrc, or with zsh in ~/.zshrc:', command: 'eval "$(<%= config.bin %> completion bash)"' },
    { description: 'For fish:', command: '<%= config.bin %> completion fish > ~/.config/fish/completions/muster.fish' },
  ]
  static override args = { shell: Args.string({ required: true, ignoreStdin: true, options: ['bash', 'zsh', 'fish'] }) }

  async run(): Promise<void> {
    const { args } = await this.parse(Completion)
    const { completionScript } = await import('../src/cli/completion.ts')
    this.log(completionScript(args.shell, this.config.commands, this.config.root))
  }
}

import { Command, Flags } from '@oclif/core'
import { outputFlags } from './flags.ts'
import { connectFlags } from './reach.ts'

export default class Image extends Command {
  static override summary = 'Make an image of a host, which outlives the stack.'
  static override description =
    'A stack file can give its name as "image". The host keeps running, unless you add --reboot.'
  static override usage = 'image FILE|--stack NAME [HOST] --name NAME'
  static override examples = ['<%= config.bin %> image stack.yml web-1 --name shop-web-42']
  static override strict = false
  static override flags = {
    ...outputFlags,
    ...connectFlags,
    name: Flags.string({ required: true, helpValue: 'NAME', summary: "The image's name." }),
    reboot: Flags.boolean({ summary: 'Reboot the host, so that nothing is being written meanwhile.' }),
  }

  async run(): Promise<void> {
    const { argv, flags } = await this.parse(Image)
    const { image } = await import('../src/cli/hosts/image.ts')
    await image(argv.map(String), flags)
  }
}

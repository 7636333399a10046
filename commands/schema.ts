import { Command } from '@oclif/core'

export default class Schema extends Command {
  static override summary = "Print the stack file's JSON Schema, for editors."
  static override examples = ['<%= config.bin %> schema > stack.schema.json']

  async run(): Promise<void> {
    await this.parse(Schema)
    const { stackFileSchema } = await import('../src/stack/file/schema.ts')
    this.log(JSON.stringify(stackFileSchema(), null, 2))
  }
}

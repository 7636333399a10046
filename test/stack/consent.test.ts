import { expect, test } from 'vitest'
import { launch, play, project } from '../support/stack.ts'

test.runIf(process.platform === 'linux').each(['up site.yml --replace', 'up site.yml --prune', 'down site.yml'])(
  'at a terminal, `%s` names what it would destroy, and goes ahead only on a yes',
  async (command) => {
    const { ec2, ok, write, answering } = await project({ 'site.yml': play(launch('db'), launch('old')) })
    await ok('up site.yml')
    const before = ec2.leftovers()
    write('site.yml', play(launch('db', { instance_type: 't3.large' })))

    const declined = await answering('', command)
    expect([declined.questions, ec2.leftovers()], declined.output).toEqual([1, before])

    const accepted = await answering('y', command)
    expect([accepted.questions, accepted.exit], accepted.output).toEqual([1, 0])
    const destroyed = before.filter((id) => !ec2.leftovers().includes(id))
    expect(destroyed).toHaveLength(command.startsWith('down') ? 2 : 1)
    for (const id of destroyed) expect(accepted.output.split('[y/N]')[0]).toContain(id)
  },
)

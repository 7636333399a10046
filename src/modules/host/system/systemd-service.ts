import { hasWildcard } from '../../../python/fnmatch.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { boolean, oneOf, text } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { needs, survey } from '../shared/survey.ts'
import { checkNamed, NO_UNIT, systemdQuestions } from './services/systemd.ts'
import { decideUnit, parseUnit, STATES } from './services/unit.ts'

const systemd = hostModule({
  name: 'systemd_service',
  aliases: ['systemd'],
  summary: 'Start, stop, enable or mask a systemd unit, or reload systemd.',
  notes: ['When a unit fails to start, the message has the last lines of its journal.'],
  params: {
    name: text().aliases('service', 'unit'),
    state: oneOf(...STATES).oldChoices({ running: 'started' }),
    enabled: boolean().describe('Start it at boot.'),
    masked: boolean(),
    daemon_reload: boolean().default(false).aliases('daemon-reload').describe('Done first. It is not a change.'),
    daemon_reexec: boolean().default(false).aliases('daemon-reexec').describe('Done first. It is not a change.'),
    scope: oneOf('system', 'user', 'global').default('system'),
    force: boolean().describe('Replace links that are in the way.'),
    no_block: boolean().default(false).describe('Do not wait for the unit to start or stop.'),
  },

  async observe(host, wanted) {
    const { name } = wanted
    checkNamed(wanted)
    if (name !== undefined && hasWildcard(name)) {
      throw new ParameterError('name', `${name} is a pattern, not one unit`, 'Name each unit, in a loop.')
    }
    return parseUnit(
      await survey(host, {
        program: needs('systemctl', 'The service module also drives init scripts.'),
        ...systemdQuestions(wanted, host.check),
      }),
    )
  },

  decide: ({ name, ...wanted }, unit) => (name === undefined ? NO_UNIT : decideUnit({ name, ...wanted }, unit)),
})

// Its look at the host may reload systemd, so a loop must not send it ahead of time.
export const systemdService = { ...systemd, observe: undefined }

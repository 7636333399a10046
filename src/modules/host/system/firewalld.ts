import { type Script, sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { type Answer, needs, survey } from '../shared/survey.ts'
import { type FirewalldArguments, firewalldParams, type Setting, settingOf } from './firewall/zone-settings.ts'

type Layer = 'runtime' | 'permanent' | 'offline'

function command(layer: Layer, { zone }: FirewalldArguments, { global }: Setting, word: string): Script {
  const program = {
    runtime: ['firewall-cmd'],
    permanent: ['firewall-cmd', '--permanent'],
    offline: ['firewall-offline-cmd'],
  }
  // firewall-offline-cmd keeps the plain name for an older syntax, which takes no zone.
  const spelt = layer === 'offline' ? word.replace(/^--remove-service=/, '--remove-service-from-zone=') : word
  return sh`${program[layer]} ${zone !== undefined && !global && `--zone=${zone}`} ${spelt}`
}

const [NO, INVALID_ZONE] = [1, 112]

function isSet(setting: Setting, { ok, status, text }: Answer): boolean {
  if (setting.query === '--get-target' && ok) {
    return setting.add === `--set-target=${text.trim().replace(/^REJECT$/, '%%REJECT%%')}`
  }
  if (ok || (status === NO && text.trim() === 'no') || (setting.global && status === INVALID_ZONE)) return ok
  throw new MusterError(`firewalld said: ${text.trim()}`)
}

export const firewalld = hostModule({
  name: 'firewalld',
  collections: ['ansible.posix'],
  summary: 'Open a port or a service, or change another setting of a firewalld zone.',
  testedOnDecisionsOnly: true,
  params: firewalldParams,

  async observe(host, args) {
    const setting = settingOf(args)
    const query = (layer: Layer) => sh`${command(layer, args, setting, setting.query)} 2>&1`
    const { running, runtime, stored } = await survey(host, {
      program: needs('firewall-cmd', 'Install firewalld in an earlier task.'),
      running: sh`running=; firewall-cmd --state && running=1`,
      runtime: (args.immediate || !args.permanent) && sh`[ "$running" ] && ${query('runtime')}`,
      stored: args.permanent && sh`if [ "$running" ]; then ${query('permanent')}; else ${query('offline')}; fi`,
    })
    return { running: running.ok, runtime, stored }
  },

  decide(args, { running, runtime, stored }) {
    const { permanent, offline, timeout } = args
    const setting = settingOf(args)
    if (offline && !permanent) throw new ParameterError('offline', 'offline needs permanent: true')
    const immediate = !permanent || (args.immediate && (running || !offline))
    if (setting.onlyPermanent && immediate) {
      throw new ParameterError(
        'permanent',
        'a zone or its target can be changed only with permanent: true, and not immediate',
      )
    }
    if (immediate && !running) {
      throw new MusterError('firewalld is not running', { hint: 'Start it first, or set permanent and offline.' })
    }
    const word = setting.wanted ? setting.add : setting.remove
    const brief = setting.wanted && timeout > 0 && `--timeout=${timeout}`
    const changes = [
      ...(permanent && isSet(setting, stored) !== setting.wanted
        ? [command(running ? 'permanent' : 'offline', args, setting, word)]
        : []),
      ...(immediate && isSet(setting, runtime) !== setting.wanted
        ? [sh`${command('runtime', args, setting, word)} ${brief}`]
        : []),
    ]
    return { changes, differences: changes.map(({ text }) => ({ note: text })) }
  },
})

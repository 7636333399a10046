import { sh } from '../../../connection/script.ts'
import { toDict, type Value } from '../../../core/value.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { rowsOf, wordsOf } from '../shared/program-output.ts'
import { has, survey } from '../shared/survey.ts'

const listing = (what: string) =>
  sh`[ -d /run/systemd/system ] && systemctl ${what} --all --type=service --plain --no-legend --no-pager`

export const serviceFacts = hostModule({
  name: 'service_facts',
  summary: 'List the services, as `ansible_facts.services`.',
  effect: 'sets-facts',
  params: {},

  async act(host) {
    const questions = {
      units: listing('list-units'),
      files: listing('list-unit-files'),
      scripts: sh`${has('service')} && service --status-all 2>&1`,
    }
    const { units, files, scripts } = await survey(host, questions, { foreign: true })
    const services = new Map<Value, Value>()
    const add = (name: string, source: string, state: string, status?: string) =>
      services.set(name, toDict({ name, source, state, status }))
    for (const [, mark, name = ''] of scripts.text.matchAll(/^ \[ ([+-]) \] +(\S+)/gm)) {
      add(name, 'sysv', mark === '+' ? 'running' : 'stopped')
    }
    const atBoot = new Map(rowsOf(files.text).map((row) => [wordsOf(row)[0] ?? '', wordsOf(row)[1]]))
    for (const [name, status] of atBoot) {
      add(name, 'systemd', name.endsWith('@.service') ? 'unknown' : 'inactive', status)
    }
    for (const [name = '', load = '', active = '', sub] of rowsOf(units.text).map(wordsOf)) {
      const trouble = [load, active].find((word) => ['not-found', 'masked', 'failed'].includes(word))
      add(name, 'systemd', sub === 'running' ? 'running' : 'stopped', trouble ?? atBoot.get(name) ?? active)
    }
    if (services.size === 0) return { fields: { changed: false, skipped: true, msg: 'No services were found.' } }
    return { fields: { changed: false, ansible_facts: { services } } }
  },
})

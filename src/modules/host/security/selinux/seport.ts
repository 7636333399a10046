import { sh } from '../../../../connection/script.ts'
import { hostModule } from '../../../sdk/host-module.ts'
import { type Arguments, boolean, listOf, oneOf, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'
import { rowsOf, wordsOf } from '../../shared/program-output.ts'
import { survey } from '../../shared/survey.ts'
import { runCommands } from '../commands.ts'
import {
  ASK_MODE,
  identifier,
  ignoreStateParam,
  listRecords,
  modeOf,
  noReload,
  reloadParam,
  requireEnabled,
  whereEnabled,
} from './semanage.ts'

const HIGHEST_PORT = 65_535

/** As semanage lists it. */
function readPorts(given: string, name: string): string {
  const [, first, last = first] = /^\s*(\d+)(?:\s*-\s*(\d+))?\s*$/.exec(given) ?? []
  const [low, high] = [Number(first), Number(last)]
  if (low >= 1 && low <= high && high <= HIGHEST_PORT) return low === high ? String(low) : `${low}-${high}`
  throw new ParameterError(name, `"${given}" is not a port, or a range such as 8000-8010`)
}

const params = {
  ports: listOf(text().map(readPorts)).required().describe('Ports, and ranges such as `8000-8010`.'),
  proto: oneOf('tcp', 'udp', 'dccp', 'sctp').required(),
  setype: identifier().required(),
  state: oneOf('present', 'absent').default('present'),
  local: boolean()
    .default(false)
    .describe("Look only at what was set on this host, and not at the policy's own ports."),
  reload: reloadParam,
  ignore_selinux_state: ignoreStateParam,
}
type Wanted = Arguments<typeof params>

/** From rows such as `http_port_t  tcp  80, 443, 8008-8009`. */
function typesOf(listing: string, proto: string, port: string): string[] {
  const rows = rowsOf(listing).map((row) => wordsOf(row.replaceAll(',', ' ')))
  return rows.filter(([, protocol, ...ports]) => protocol === proto && ports.includes(port)).map(([type = '']) => type)
}

/** A port that was given a type on this host is listed under the policy's type too, which no longer counts. */
function actionFor(port: string, wanted: Wanted, all: string, local: string): string | undefined {
  const { proto, setype, state } = wanted
  const [everywhere, [here]] = [typesOf(all, proto, port), typesOf(local, proto, port)]
  const hasType = here || wanted.local ? here === setype : everywhere.includes(setype)
  if (hasType === (state === 'present')) return undefined
  if (state === 'present') return `${everywhere.length > 0 ? '--modify' : '--add'} --type ${setype}`
  if (here) return '--delete'
  const message = `the policy itself gives ${proto}/${port} the type ${setype}, so that cannot be deleted`
  throw new ParameterError('ports', message, 'Give the port another type, or add local: true to leave it.')
}

export const seport = hostModule({
  name: 'seport',
  collections: ['community.general'],
  summary: 'Give network ports an SELinux type.',
  notes: ["It needs `semanage` on the host. A task's ports change together or not at all."],
  testedOnDecisionsOnly: true,
  params,

  async observe(host, wanted) {
    const { mode, all, local } = await survey(host, {
      mode: ASK_MODE,
      all: whereEnabled(listRecords('port'), wanted),
      local: whereEnabled(listRecords('port', '--locallist'), wanted),
    })
    return { mode: modeOf(mode), all: all.text, local: local.text }
  },

  decide(wanted, { mode, all, local }) {
    const { ports, proto, setype, state, reload } = wanted
    requireEnabled(mode, wanted)
    const edits = [...new Set(ports)].flatMap((port) => {
      const action = actionFor(port, wanted, all, local)
      return action ? [`port ${action} --proto ${proto} ${port}`] : []
    })
    const transaction = sh`printf '%s\n' ${edits} | semanage import ${noReload(reload, mode)}`
    return runCommands(edits.length > 0 ? [transaction] : [], { ports, proto, setype, state })
  },
})

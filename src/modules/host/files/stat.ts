import { hostPath, lines, resolvedPath, sh } from '../../../connection/script.ts'
import type { Fields } from '../../../core/value.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { type Arguments, boolean, path } from '../../sdk/params.ts'
import { unchanged } from '../shared/decisions.ts'
import { observePath } from '../shared/observe-path.ts'
import { algorithmParam, statFields } from './stat-fields.ts'

const params = {
  path: path().required().aliases('dest', 'name'),
  follow: boolean().default(false).describe('Describe what a link leads to.'),
  get_checksum: boolean().default(true),
  checksum_algorithm: algorithmParam,
  get_md5: boolean().default(false).describe('From old releases: also return `md5`.'),
  get_mime: boolean().default(true).aliases('mime', 'mime_type', 'mime-type').describe('Needs `file` on the host.'),
  get_attributes: boolean().default(true).aliases('attr', 'attributes').describe('Needs `lsattr` on the host.'),
  get_selinux_context: boolean().default(false),
}

type Args = Arguments<typeof params>

const FLAG_NAMES: Record<string, string> = {
  a: 'append',
  A: 'noatime',
  c: 'compressed',
  C: 'nocow',
  d: 'nodump',
  D: 'dirsync',
  e: 'extents',
  E: 'encrypted',
  i: 'immutable',
  I: 'indexed',
  j: 'journalled',
  N: 'inline',
  s: 'zero',
  S: 'synchronous',
  t: 'notail',
  T: 'blockroot',
  u: 'undelete',
}

const extrasScript = ({ path, get_mime, get_attributes }: Args) =>
  lines([
    sh`path=${hostPath(path)}; [ -e "$path" ] || [ -h "$path" ] || exit 0; exec 2>/dev/null`,
    sh`[ ! -h "$path" ] || ${resolvedPath(sh`"$path"`, '-m')} || ${resolvedPath(sh`"$path"`)} || printf '%s\n' "$path"; printf '\0'`,
    get_mime && sh`! command -v file >/dev/null || file -b --mime-type --mime-encoding -- "$path"`,
    sh`printf '\0'`,
    get_attributes && sh`! command -v lsattr >/dev/null || exec lsattr -vd -- "$path"`,
  ])

function mimeFields(output: string): Fields {
  const [, mimetype = 'unknown', charset = 'unknown'] = /^(\S+); charset=(\S+)/.exec(output) ?? []
  return { mimetype, charset }
}

function flagFields(output: string): Fields {
  const [, version = null, dashed = ''] = /^\s*(\d+)\s+(\S+)/.exec(output) ?? []
  const flags = dashed.replaceAll('-', '')
  return { version, attr_flags: flags, attributes: [...flags].flatMap((flag) => FLAG_NAMES[flag] ?? []) }
}

export const stat = hostModule({
  name: 'stat',
  summary: 'Describe a path.',
  notes: ['`device_type` is not returned for device files.'],
  params,
  reads: 'observe',

  observe(host, args) {
    const { path, follow } = args
    return Promise.all([
      observePath(host, path, {
        follow,
        accessTime: true,
        checksum: args.get_checksum ? { algorithm: args.checksum_algorithm } : undefined,
      }),
      host.run(extrasScript(args)),
      args.get_md5 ? observePath(host, path, { follow, checksum: { algorithm: 'md5' } }) : undefined,
    ])
  },

  decide(args, [{ path, status, link, access, checksum }, extras, summed]) {
    if (!status) return unchanged({ stat: { exists: false } })
    const [source = '', mime = '', flags = ''] = extras.stdout.toString().split('\0')
    return unchanged({
      stat: {
        exists: true,
        ...statFields(path, status),
        blocks: status.blocks,
        block_size: status.blockSize,
        device_type: status.kind === 'block' || status.kind === 'character' ? undefined : 0,
        readable: access.read,
        writeable: access.write,
        executable: access.execute,
        ...(status.kind === 'link' && { lnk_source: source.slice(0, -1), lnk_target: link?.target }),
        checksum,
        md5: summed?.checksum,
        ...(args.get_mime && mimeFields(mime)),
        ...(args.get_attributes && flagFields(flags)),
        selinux_context: args.get_selinux_context ? status.context : undefined,
      },
    })
  },
})

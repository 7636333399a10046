import { lines, sh } from '../../../connection/script.ts'
import type { Host } from '../../sdk/host.ts'
import { hostModule } from '../../sdk/host-module.ts'
import { integer } from '../../sdk/params.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import {
  COLLECTIONS,
  keep,
  observeOutput,
  outputParams,
  remove,
  replace,
  requireFolder,
  summaryDifference,
} from './output-file.ts'
import { NEEDS_OPENSSL, outputOf } from './private-key.ts'
import { decode, integerOf, partsOf, pemBlocks, required, unlessMalformed } from './x509/der.ts'
import { bitLength } from './x509/public-key.ts'

const sizeParam = integer()
  .map((size, name) => {
    if (size >= 512) return size
    throw new ParameterError(name, `${name} must be at least 512 bits, not ${size}`, 'Use 2048 or more.')
  })
  .default(4096)
  .describe('In bits.')

/** That of the prime, which comes first. */
const sizeOf = (content: Buffer) =>
  unlessMalformed(() => bitLength(integerOf(partsOf(decode(required(pemBlocks(content, 'DH PARAMETERS')[0])))[0])))

export const opensslDhparam = hostModule({
  name: 'openssl_dhparam',
  collections: COLLECTIONS,
  summary: 'Make Diffie-Hellman parameters.',
  notes: ["The host's `openssl` makes them, which can take minutes."],
  params: { ...outputParams, size: sizeParam },

  observe: (host, { path, state }) => observeOutput(host, path, state === 'present'),

  decide(args, file) {
    const { size } = args
    const returned = (content: Buffer | undefined) => args.return_content && { dhparams: content?.toString() ?? null }
    const fields = { size, filename: file.path, ...returned(file.content) }
    if (args.state === 'absent') return remove(file, args, fields)
    const before = file.content && sizeOf(file.content)
    if (before === size && !args.force) return keep(file, args, fields)
    async function generate(host: Host) {
      requireFolder(file)
      host.waiting(`openssl to find a prime of ${size} bits`)
      const made = outputOf(await host.run(lines([NEEDS_OPENSSL, sh`openssl dhparam ${size}`])), `make ${file.path}`)
      return { ...(await replace(host, file, made, args)), ...returned(made) }
    }
    return { changes: [generate], fields, differences: [summaryDifference(file, { size: before }, { size })] }
  },
})

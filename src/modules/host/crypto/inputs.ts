// What a task gives either as a path on the host or as text.
import { sh } from '../../../connection/script.ts'
import { MusterError } from '../../../core/errors.ts'
import type { Host } from '../../sdk/host.ts'
import type { Decision } from '../../sdk/host-module.ts'
import { ParameterError } from '../../sdk/read-arguments.ts'
import { observeOutput } from './output-file.ts'
import { unlessMalformed } from './x509/der.ts'

export interface Source {
  /** The parameter that gave it. */
  readonly parameter: string
  readonly path?: string
  readonly content?: string
}

type Given<P extends string> = Readonly<Record<`${P}path` | `${P}content`, string | undefined>>

/** From the parameters `PREFIXpath` and `PREFIXcontent`, of which an empty one counts as not given. */
export function sourceOf<P extends string>(args: Given<NoInfer<P>>, prefix: P): Source | undefined {
  const [path, content] = [args[`${prefix}path`], args[`${prefix}content`]]
  if (path && content) {
    throw new ParameterError(`${prefix}content`, `parameters are mutually exclusive: ${prefix}path|${prefix}content`)
  }
  if (path) return { parameter: `${prefix}path`, path }
  return content ? { parameter: `${prefix}content`, content } : undefined
}

export function requiredSource<P extends string>(args: Given<NoInfer<P>>, prefix: P): Source {
  const source = sourceOf(args, prefix)
  if (source) return source
  throw new ParameterError(`${prefix}path`, `one of the following is required: ${prefix}path, ${prefix}content`)
}

export const placeOf = ({ path, parameter }: Source): string => path ?? parameter

/** An input that is not there. Under `--check` it may be one that an earlier task would have made. */
export class MissingInput extends MusterError {
  constructor(what: string, { path, parameter }: Source) {
    super(`the ${what} ${path} does not exist`, { hint: `Make it in an earlier task, or correct ${parameter}.` })
  }
}

/** Observes inputs, and gives the error in their place if one is missing. */
export const orMissing = <T>(inputs: Promise<T>): Promise<T | MissingInput> =>
  inputs.catch((error: unknown) => (error instanceof MissingInput ? error : Promise.reject(error)))

/** A change in check mode, and a failure otherwise. */
export const failWhenApplied = (error: MusterError, fields: Decision['fields']): Decision => ({
  changes: [() => Promise.reject(error)],
  fields,
})

/** Reads a certificate or a request. `what` names it in messages. */
export async function readInput<T>(host: Host, source: Source, what: string, decode: (content: Buffer) => T) {
  const { path, content = '' } = source
  const bytes = path ? (await observeOutput(host, path, true)).content : Buffer.from(content)
  if (!bytes) throw new MissingInput(what, source)
  const decoded = unlessMalformed(() => decode(bytes))
  if (decoded !== undefined) return decoded
  throw new MusterError(`${placeOf(source)} holds no ${what} that can be read`, { hint: 'It must be PEM or DER.' })
}

/** The host's, by which its certificates will be judged. */
export const readClock = async (host: Host): Promise<Date> => new Date(Number(await host.output(sh`date +%s`)) * 1000)

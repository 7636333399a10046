import { ParameterError } from '../../../sdk/read-arguments.ts'
import { isUnplaced, type Request } from './blueprint.ts'
import type { Args } from './ec2-instance-params.ts'

/** muster's own parameters are refused where they could have no effect. */
export function refuseContradictions(
  args: Args,
  request: Request,
  task: { launching: boolean; inStack: boolean },
): void {
  const { count, exact_count, min_count, series, zones, name } = args
  const refuse = (parameter: string, why: string) => {
    throw new ParameterError(parameter, `${parameter} ${why}`)
  }
  for (const parameter of ['min_count', 'series', 'zones', 'subnets'] as const) {
    if (args[parameter] !== undefined && !task.launching) refuse(parameter, 'is for a task that launches')
  }
  for (const list of ['zones', 'subnets'] as const) if (args[list]?.length === 0) refuse(list, 'is empty')
  if (args.subnets && (args.vpc_subnet_id || !isUnplaced({ ...request, SubnetId: undefined })))
    refuse('subnets', 'cannot go with a subnet, a zone, or anything else that implies one')
  if (zones && !isUnplaced(request))
    refuse('zones', 'cannot go with a subnet, a zone, or anything else that implies one')
  if (args.protect && !task.inStack) refuse('protect', 'works only under "muster up"')
  if (series === undefined) {
    const most = count ?? exact_count ?? 1
    if (min_count !== undefined && min_count > most)
      refuse('min_count', `is ${min_count}, more than the count of ${most}`)
    return
  }
  if ((count ?? exact_count) !== undefined) refuse('series', 'is for loop items of one instance each, with no count')
  if (!name?.startsWith(series) || !/^-\d+$/.test(name.slice(series.length)))
    refuse('series', `needs a name such as ${series}-1`)
  if (min_count !== undefined && !task.inStack) refuse('min_count', 'of a series works only under "muster up"')
}

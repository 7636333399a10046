import { noteUnrepeatable } from '../../computing/waits.ts'
import { DateTime, strftime } from '../../python/datetime.ts'
import { strptime } from '../../python/strptime.ts'
import { asText, flag, wrongType } from '../runtime/convert.ts'
import { type Routines, takes } from '../runtime/routine.ts'
import { parseReal } from './numbers.ts'

export const DATE_FILTERS: Routines = {
  to_datetime: takes('format?', (value, format = '%Y-%m-%d %H:%M:%S') => strptime(asText(value), asText(format))),
  strftime: takes('second? utc?', (format, second = null, utc) => {
    if (format instanceof DateTime) wrongType('a format', format, "For a date, call its method: .strftime('%F').")
    if (second === null) noteUnrepeatable()
    const when =
      second === null ? new Date() : new Date((parseReal(second) ?? wrongType('seconds since 1970', second)) * 1000)
    // Ansible hands this filter's format to C, which knows no microseconds and calls UTC by its older name.
    const inC = asText(format).replace(/%./g, (field) =>
      field === '%f' ? '%%f' : field === '%Z' && flag(utc) ? 'GMT' : field,
    )
    return strftime(inC, when, flag(utc))
  }),
}

// The parameters that give a launch leeway, for `ec2_instance` and for a stack file alike.
import { asBoolean } from '../../../../core/value.ts'
import { toText } from '../../../../python/text.ts'
import { anything, listOf, Param, text } from '../../../sdk/params.ts'
import { ParameterError } from '../../../sdk/read-arguments.ts'

const alternative = new Param(text().declaration, (value, name) => {
  const word = typeof value === 'string' ? value.trim() : ''
  if (word === '') throw new ParameterError(name, `${name} holds ${JSON.stringify(toText(value))}, which is no name`)
  return word
})

/** One name, or several in the order of preference. */
export const alternatives = () => listOf(alternative).map((names) => [...new Set(names)])

export const spotChoice = () =>
  anything().map((value, name) => {
    const choice = value === 'prefer' ? ('prefer' as const) : asBoolean(value)
    if (choice !== undefined) return choice
    throw new ParameterError(name, `${name} must be true, false or prefer, not ${JSON.stringify(toText(value))}`)
  })

import type { Value } from '../core/value.ts'
import { runProgram } from './compile/other-templates.ts'
import { type Formula, programOf } from './compile/program.ts'
import { deeper } from './limits.ts'
import { joinOutput } from './runtime/finish.ts'
import { Frame, Run } from './runtime/frame.ts'
import { noteUnsteady } from './runtime/remembered.ts'
import type { Scope } from './runtime/scope.ts'
import { readVariable } from './runtime/variables.ts'
import { type Dialect, FILE_DIALECT, INLINE_DIALECT } from './syntax/dialect.ts'
import { placed, type Source } from './syntax/source.ts'

function newlinesAtEnd(text: string): number {
  let count = 0
  for (let end = text.length; text[end - 1] === '\n'; count++) end -= text[end - 2] === '\r' ? 2 : 1
  return count
}

/** Runs a template. The result may still have lazy and undefined parts. */
export function render(source: Source, base: Dialect, scope: Scope): Value {
  try {
    const program = programOf(source, base, scope.surroundings.library)
    if (program.survey.loadsOthers) noteUnsteady()
    const frame = new Frame(new Run(scope, readVariable, base, program.mutates, source.file), source)
    const result = deeper(() => joinOutput(runProgram(program, frame)))

    if (typeof result !== 'string') return result
    // Jinja drops the last newline of a template, and Ansible puts back as many as are missing.
    const lost = newlinesAtEnd(source.text) - newlinesAtEnd(result)
    return lost > 0 ? result + base.newlineSequence.repeat(lost) : result
  } catch (error) {
    throw placed(error, source)
  }
}

export const renderInline = (template: Source, scope: Scope): Value => render(template, INLINE_DIALECT, scope)

export const runFormula = ({ evaluate, mutates }: Formula, source: Source, scope: Scope): Value =>
  evaluate(new Frame(new Run(scope, readVariable, FILE_DIALECT, mutates), source))

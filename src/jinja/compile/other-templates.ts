import { MusterError } from '../../core/errors.ts'
import { didYouMean } from '../../core/nearest.ts'
import type { Value } from '../../core/value.ts'
import { deeper } from '../limits.ts'
import { asText } from '../runtime/convert.ts'
import { joinOutput } from '../runtime/finish.ts'
import { type BlockWriter, Frame, type Inheritance } from '../runtime/frame.ts'
import { Attributes, Callable } from '../runtime/routine.ts'
import { findIncluded, readTemplate } from '../search.ts'
import type { Source } from '../syntax/source.ts'
import type { Block, Expr, Import, Include } from '../syntax/tree.ts'
import { compileExpression } from './expression.ts'
import { type Program, programOf } from './program.ts'
import { compileBody, outputOf, type Writer } from './statement.ts'

function writeBlock(frame: Frame, [own, ...inherited]: readonly BlockWriter[]): Value[] {
  return own ? deeper(() => own(frame, inherited)) : []
}

function addBlocks(program: Program, source: Source, { blocks }: Inheritance): void {
  for (const [name, write] of program.blocks) {
    const version: BlockWriter = (frame, inherited) => {
      const inner = frame.inner(source)
      if (inherited.length > 0) {
        inner.locals.set('super', new Callable('super', () => joinOutput(writeBlock(frame, inherited))))
      }
      return outputOf(write, inner)
    }
    blocks.set(name, [...(blocks.get(name) ?? []), version])
  }
}

function selfOf(frame: Frame, { blocks }: Inheritance): Value {
  return new Attributes('TemplateReference', (name) => {
    const versions = blocks.get(name)
    return versions && new Callable(name, () => joinOutput(writeBlock(frame, versions)))
  })
}

/** Runs a template in its own top frame, and then the template that it extends, if any. */
export function runProgram(program: Program, frame: Frame, inherited?: Inheritance): Value[] {
  if (program.blocks.size === 0 && !program.survey.loadsOthers) return outputOf(program.write, frame)
  const inheritance: Inheritance = { blocks: inherited?.blocks ?? new Map(), parent: undefined }
  frame.inheritance = inheritance
  addBlocks(program, frame.source, inheritance)
  if (program.blocks.size > 0) frame.locals.set('self', selfOf(frame, inheritance))
  const output = outputOf(program.write, frame)
  const { parent } = inheritance
  if (!parent) return output
  const above = deeper(() =>
    runProgram(
      programOf(parent.source, frame.run.dialect, frame.run.scope.surroundings.library),
      frame.inner(parent.source),
      inheritance,
    ),
  )
  return output.slice(0, parent.outputBefore).concat(above)
}

export const compileBlockBody = (node: Block): [string, Writer] => [node.name, compileBody(node.body)]

export const compileBlockUse =
  ({ name }: Block): Writer =>
  (frame, output) => {
    if (frame.inheritance?.parent) return
    for (const piece of writeBlock(frame, frame.inheritance?.blocks.get(name) ?? [])) output.push(piece)
  }

/** The first of the named templates that exists. */
function find(names: Value, frame: Frame): Source | undefined {
  const { surroundings } = frame.run.scope
  for (const name of Array.isArray(names) ? names : [names]) {
    const file = findIncluded(asText(name), frame.run.file, surroundings)
    if (file) return readTemplate(file, surroundings)
  }
  return undefined
}

function load(names: Value, frame: Frame): Source {
  const source = find(names, frame)
  if (source) return source
  throw new MusterError(
    `cannot find the template ${(Array.isArray(names) ? names : [names]).map(asText).join(' or ')}`,
    {
      hint: `Looked beside the main template, and in: ${frame.run.scope.surroundings.searchPath('templates').join(', ')}`,
    },
  )
}

function runOther(source: Source, frame: Frame, withContext: boolean): { output: Value[]; locals: Map<string, Value> } {
  frame.run.step()
  const top = withContext ? frame.inner(source) : new Frame(frame.run, source)
  return {
    output: deeper(() => runProgram(programOf(source, frame.run.dialect, frame.run.scope.surroundings.library), top)),
    locals: top.locals,
  }
}

export function compileExtends(file: Expr): Writer {
  const names = compileExpression(file)
  return (frame, output) => {
    if (!frame.inheritance || frame.inheritance.parent) throw new MusterError('a template can extend only one other')
    frame.inheritance.parent = { source: load(names(frame), frame), outputBefore: output.length }
  }
}

export function compileInclude({ file, ignoreMissing, withContext }: Include): Writer {
  const names = compileExpression(file)
  return (frame, output) => {
    const source = (ignoreMissing ? find : load)(names(frame), frame)
    for (const piece of source ? runOther(source, frame, withContext).output : []) output.push(piece)
  }
}

export function compileImport({ file, names, withContext }: Import): Writer {
  const fileName = compileExpression(file)
  return (frame) => {
    const source = load(fileName(frame), frame)
    const { locals } = runOther(source, frame, withContext)
    if (typeof names === 'string') {
      frame.locals.set(names, new Attributes('TemplateModule', (name) => locals.get(name)))
      return
    }
    for (const [theirs, ours] of names) {
      const value = locals.get(theirs)
      if (value === undefined) {
        throw new MusterError(`${source.file} does not define "${theirs}"`, { hint: didYouMean(theirs, locals.keys()) })
      }
      frame.locals.set(ours, value)
    }
  }
}

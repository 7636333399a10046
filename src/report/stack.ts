import type { StackEvent } from '../core/stack-events.ts'
import type { Style } from './style.ts'

export function renderStackEvent({ name, id, state, address }: StackEvent, style: Style): string | undefined {
  return style.dim([`${state}: ${name}`, id, address].filter(Boolean).join('  '))
}

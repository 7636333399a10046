import { widthOf } from '../width.ts'

/** One line of at most `columns` cells. A line that wrapped would throw off every redraw after it. */
export function fit(text: string, columns: number): string {
  const line = text.replace(/\s*[\n\t]\s*/g, ' ')
  if (widthOf(line) <= columns) return line
  let kept = ''
  for (const character of line) {
    if (widthOf(kept + character) >= columns) break
    kept += character
  }
  return columns > 0 ? `${kept}…` : ''
}

export const fill = (text: string, columns: number): string => {
  const line = fit(text, columns)
  return line + ' '.repeat(Math.max(0, columns - widthOf(line)))
}

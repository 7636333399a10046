import stringWidth from 'string-width'

/** One line of at most `columns` cells. A line that wrapped would throw off every redraw after it. */
export function fit(text: string, columns: number): string {
  const line = text.replace(/\s*[\n\t]\s*/g, ' ')
  if (stringWidth(line) <= columns) return line
  let kept = ''
  for (const character of line) {
    if (stringWidth(kept + character) >= columns) break
    kept += character
  }
  return columns > 0 ? `${kept}…` : ''
}

export const fill = (text: string, columns: number): string => {
  const line = fit(text, columns)
  return line + ' '.repeat(Math.max(0, columns - stringWidth(line)))
}

/** Lines, each with its own newline if it has one. */
export const linesWithEnds = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** The text with its last line ended, so that more can follow. Empty text stays empty. */
export const withFinalNewline = (text: string): string => (text === '' || text.endsWith('\n') ? text : `${text}\n`)

export function withoutFinalNewlines(output: string): string {
  let end = output.length
  while (output[end - 1] === '\n' || output[end - 1] === '\r') end--
  return output.slice(0, end)
}

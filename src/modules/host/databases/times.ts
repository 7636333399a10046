/** A time or a timestamp as a server prints it, in the ISO form that Ansible's results have. */
export const isoTime = (text: string): string =>
  text
    .replace(/(?<=^\d+-\d\d-\d\d) /, 'T')
    .replace(/\.(\d+)/, (_, fraction: string) => (Number(fraction) ? `.${fraction.padEnd(6, '0')}` : ''))
    .replace(/(?<=:.*[-+]\d\d)$/, ':00')

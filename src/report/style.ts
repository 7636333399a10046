export type Style = Readonly<
  Record<'ok' | 'changed' | 'failed' | 'skipped' | 'warn' | 'dim' | 'bold', (text: string) => string>
>

const paint =
  (code: number, reset = 39) =>
  (text: string) =>
    text.replace(/.+/g, (line) => `\x1b[${code}m${line}\x1b[${reset}m`)
const same = (text: string) => text

export const plain: Style = { ok: same, changed: same, failed: same, skipped: same, warn: same, dim: same, bold: same }

export const coloured: Style = {
  ok: paint(32),
  changed: paint(33),
  failed: paint(31),
  skipped: paint(36),
  warn: paint(35),
  dim: paint(2, 22),
  bold: paint(1, 22),
}

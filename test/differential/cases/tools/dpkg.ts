import { readFileSync } from 'node:fs'
import { prepare as serveKeys } from '../packages/apt-key.ts'
import { hostWith } from './debs.ts'

export const host = hostWith('')

export async function prepare(host) {
  const key = readFileSync(new URL('../packages/files/first.asc', import.meta.url))
  await host.run('cat > /srv/first.asc; gpg --dearmor < /srv/first.asc > /srv/first.key', key)
  return serveKeys(host)
}

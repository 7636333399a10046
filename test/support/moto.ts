import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import type { Programs } from './tools.ts'

/** moto's server on a free loopback port. The public addresses that it makes up are real ones: never dial them. */
export async function startMoto(moto: Programs) {
  const server = spawn(moto.path('moto_server'), ['--host', '127.0.0.1', '--port', '0'], {
    env: { ...moto.env, AWS_EC2_METADATA_DISABLED: 'true' },
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const ended = once(server, 'close')
  const kill = () => server.kill('SIGKILL')
  process.once('exit', kill)

  const said: string[] = []
  const endpoint = await new Promise<string>((resolve, reject) => {
    createInterface(server.stderr).on('line', (line) => {
      said.push(line)
      const [url] = /(?<=Running on )http:\/\/127\.0\.0\.1:\d+/.exec(line) ?? []
      if (url) resolve(url)
    })
    ended.then(() => reject(new Error(`moto_server ended before it listened:\n${said.join('\n')}`)), reject)
  })

  return {
    endpoint,
    async close() {
      process.off('exit', kill)
      kill()
      await ended
    },
  }
}

// The least that any tool could do for configure.yml, one call at a time: log in to every host, become root, and make
// a round trip for each of its module calls, with one program started.
import { readFileSync } from 'node:fs'
import ssh2 from 'ssh2'

const CALLS = 36

const [username, keyFile, ...places] = process.argv.slice(2)
const privateKey = readFileSync(keyFile)

for (const [host, port] of places.map((place) => place.split(':'))) {
  const client = new ssh2.Client()
  client.on('ready', () =>
    client.exec('sudo -n sh', (error, shell) => {
      if (error) throw error
      let made = 0
      function call() {
        if (made++ === CALLS) client.end()
        else shell.write('stat -c %a /etc/hosts\n')
      }
      shell.on('data', call)
      call()
    }),
  )
  client.connect({ host, port: Number(port), username, privateKey }).setNoDelay(true)
}

// Runs one muster command after another, since starting Node would take most of each one's time.
const { join } = require('node:path')

const root = join(__dirname, '../../..')
const { COMMANDS } = require(join(root, 'bin/load.js'))('muster')

process.on('message', async ({ args: [name, ...args], cwd, env }) => {
  process.chdir(cwd)
  Object.assign(process.env, env)
  process.exitCode = 0
  await COMMANDS[name].run(args, { root, userPlugins: false, devPlugins: false })
  for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal)
  console.log(JSON.stringify({ type: 'exit', exit: process.exitCode }))
})
process.on('disconnect', () => process.exit())

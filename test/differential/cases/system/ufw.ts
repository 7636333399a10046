export { host } from '../packages/server.ts'

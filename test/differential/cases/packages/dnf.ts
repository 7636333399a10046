export { host } from './server.ts'

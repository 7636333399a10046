export { host, prepare } from './known-keys.ts'

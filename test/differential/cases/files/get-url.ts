export { prepare } from './web-server.ts'

export { host } from '../packages/mysql.ts'

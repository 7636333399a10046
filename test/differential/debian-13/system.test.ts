import { describeCases } from '../harness/describe-cases.ts'

await describeCases('system', 'Debian 13')

import { describeCases } from '../harness/describe-cases.ts'

await describeCases('commands', 'Debian 13')

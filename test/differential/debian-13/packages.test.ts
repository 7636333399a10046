import { describeCases } from '../harness/describe-cases.ts'

await describeCases('packages', 'Debian 13')

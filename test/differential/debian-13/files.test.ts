import { describeCases } from '../harness/describe-cases.ts'

await describeCases('files', 'Debian 13')

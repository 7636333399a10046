import { describeCases } from './harness/describe-cases.ts'

await describeCases('crypto')

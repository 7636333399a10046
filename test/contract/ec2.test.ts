// What muster assumes of EC2, put to each stand-in through the real SDK. moto was written by others, so it keeps
// the sandbox honest. MUSTER_TEST_EC2_ENDPOINT names another server to test in their place, such as LocalStack.
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { openEc2 } from '../support/ec2.ts'
import { startMoto } from '../support/moto.ts'
import { motoPrograms, unlessUnavailable } from '../support/tools.ts'
import { type Clause, probeOf } from './clause.ts'
import { groupClauses } from './groups.ts'
import { instanceClauses } from './instances.ts'
import { listingClauses } from './listing.ts'
import { networkClauses } from './network.ts'

const CLAUSES: Clause[] = [...instanceClauses, ...listingClauses, ...groupClauses, ...networkClauses]

function contractOf(
  start: () => Promise<{ endpoint: string; close(): unknown }>,
  accepts: (clause: Clause) => unknown[],
) {
  let server: Awaited<ReturnType<typeof start>>
  beforeAll(async () => {
    server = await start()
  })
  afterAll(() => server?.close())

  test.for(CLAUSES.map((clause) => [clause.says, clause] as const))('%s', async ([, clause]) => {
    const seen = await clause.observe(await probeOf(server.endpoint))
    const [only, other] = accepts(clause)
    if (other === undefined) expect(seen).toEqual(only)
    else expect([only, other]).toContainEqual(seen)
  })
}

const elsewhere = process.env.MUSTER_TEST_EC2_ENDPOINT

if (elsewhere) {
  // LocalStack's EC2 is built on moto, so it may share any of moto's differences.
  describe(elsewhere, () =>
    contractOf(
      async () => ({ endpoint: elsewhere, close() {} }),
      (clause) => [clause.ec2, clause.moto],
    ),
  )
} else {
  const moto = await unlessUnavailable('moto', motoPrograms)
  describe('the sandbox', () => contractOf(openEc2, ({ ec2 }) => [ec2]))
  describe.skipIf(!moto)('moto', () =>
    contractOf(
      () => startMoto(moto),
      (clause) => [clause.moto ?? clause.ec2],
    ),
  )
}

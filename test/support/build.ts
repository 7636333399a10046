import { provideNft } from './tools/nft.ts'
import { unlessUnavailable } from './tools.ts'

/** Tests that start `muster` run the bundle, so it must be current. */
export async function setup() {
  if (!process.env.MUSTER_TEST_NO_BUILD) await import('../../scripts/build.js')
  return unlessUnavailable('nft', provideNft)
}

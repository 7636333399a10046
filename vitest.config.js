import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most tests wait on other processes, so there is work for more of them than there are cores.
    maxWorkers: availableParallelism() + 1,
    globalSetup: ['test/support/build.ts'],
    // Generous, because they only catch hangs: speed is measured in the benchmark.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
  },
})

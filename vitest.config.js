import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts', 'tools/*/*.test.ts'],
    // Tests use the built package, as a tool author's do.
    server: { deps: { external: [/[\\/]dist[\\/]/] } },
    // Much of a test is waiting for another process, so even two cores are used best by two at once.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
})

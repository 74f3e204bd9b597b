import { defineConfig } from 'vitest/config'
import suite from '../../vitest.config.js'

export default defineConfig({
  test: {
    ...suite.test,
    include: ['bench/endurance/full.ts'],
    testTimeout: 60 * 60_000,
    disableConsoleIntercept: true,
  },
})

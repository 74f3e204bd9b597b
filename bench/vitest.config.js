// The parts run under Vitest, one at a time, because the fake platforms and models close with their test.
import { defineConfig } from 'vitest/config'
import suite from '../vitest.config.js'

export default defineConfig({
  test: {
    ...suite.test,
    include: ['bench/parts/*.js'],
    fileParallelism: false,
    testTimeout: 30 * 60_000,
    disableConsoleIntercept: true,
  },
})

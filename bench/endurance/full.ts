// The endurance runs at full size. One of them: npm run endurance -- -t kills
import { test } from 'vitest'
import { crowd, overflow } from './crowd.ts'
import { kills } from './kills.ts'
import { SEED } from './rig.ts'
import { soak } from './soak.ts'
import { fullDisk, lock, sizeLimit, storage } from './storage.ts'

const rounded = (_: string, value: unknown) => (typeof value === 'number' ? Number(value.toFixed(1)) : value)

function measure(name: string, run: () => Promise<object>, isPossible = true) {
  test.runIf(isPossible)(name, async () =>
    console.log(name, JSON.stringify({ seed: SEED, ...(await run()) }, rounded, 2)),
  )
}

const { ENDURANCE_DISK } = process.env
const STALLS = { rounds: 10, lastsMs: 3000 }

measure('soak', () => soak({ turns: 50_000, reloads: 500 }))
measure('kills', () => kills({ count: 100 }))
measure('crowd', () => crowd({ groups: 1000, modelMs: 5000, slots: 64 }))
measure('overflow', overflow)
measure('storage: locked', () => storage(lock, STALLS))
measure('storage: size limit', () => storage(sizeLimit, STALLS), process.platform === 'linux')
measure('storage: full disk', () => storage(fullDisk(ENDURANCE_DISK), STALLS), Boolean(ENDURANCE_DISK))

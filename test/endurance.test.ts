// Short versions of the runs in bench/endurance, which hold the assertions.
import { test } from 'vitest'
import { crowd } from '../bench/endurance/crowd.ts'
import { kills } from '../bench/endurance/kills.ts'
import { SEED } from '../bench/endurance/rig.ts'
import { soak } from '../bench/endurance/soak.ts'
import { lock, sizeLimit, storage } from '../bench/endurance/storage.ts'

const LONG = { timeout: 240_000 }
const STALLS = { rounds: 2, lastsMs: 300 }

test('turns and reloads leave nothing behind', LONG, () => soak({ turns: 400, reloads: 8 }))

test(`kills lose no question and repeat no tool call (seed ${SEED})`, LONG, () => kills({ count: 6 }))

test('a flooding group starves no other, and is told', LONG, () => crowd({ groups: 60, modelMs: 20, slots: 8 }))

test('a locked database is named, and waited out', LONG, () => storage(lock, STALLS))

test.runIf(process.platform === 'linux')('so is a disk that takes no writes', LONG, () => storage(sizeLimit, STALLS))

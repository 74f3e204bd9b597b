import type { Superusers } from '../../chat/superusers.ts'
import type { Settings } from '../../config/schema.ts'
import type { Logger } from '../../sdk/koishi.ts'
import { freeBytesIn, inMegabytes } from '../../store/backup.ts'
import type { Store } from '../../store/store.ts'
import { messageOf } from '../../text/errors.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Clock } from '../../time/clock.ts'
import type { Zone } from '../../time/zone.ts'
import { backUpDay } from './daily-backups.ts'

// Also the wait for the first round, so that a bot which keeps crashing backs nothing up.
const ROUND_MS = 5 * 60_000
const RETRY_MS = 3_600_000

const strings = defineStrings('upkeep', {
  en: {
    lowDisk: "Only {free} MB are free on the disk that holds my data. Once it is full I can't record or answer.",
    noBackup: "I couldn't make today's backup: {cause}. I'll try again every hour.",
  },
  'zh-CN': {
    lowDisk: '存放数据的磁盘只剩 {free} MB。磁盘写满后，我将无法记录和回复消息。',
    noBackup: '今天的备份失败了：{cause}。我会每小时重试一次。',
  },
})

interface Parts {
  store: Store
  dataDir: string
  settings: Pick<Settings, 'DAILY_BACKUPS' | 'DISK_WARNING_MB'>
  clock: Clock
  zone: Zone
  logger: Logger
  translate: Translator
}

/** Watches the disk and makes the daily backup. Gives the function that stops it. */
export function keepUp(parts: Parts, superusers: Superusers): () => Promise<void> {
  const { store, dataDir, settings, clock, zone, logger } = parts
  const speak = parts.translate(strings)
  const lowBytes = settings.DISK_WARNING_MB * 2 ** 20
  const stopping = new AbortController()
  const warned = new Map<string, { day: string; wasTold: boolean }>()
  let nextBackupAt = 0

  /** Once a day. Where no superuser can be reached, the next round tries again. */
  async function warn(key: keyof typeof strings.en, params: Record<string, string | number>) {
    const day = zone.day(clock.now())
    const text = speak(key, params)
    const last = warned.get(key)
    if (last?.day !== day) logger.warn('%s', text)
    else if (last.wasTold) return
    const warning = { day, wasTold: false }
    warned.set(key, warning)
    warning.wasTold = await superusers.tell(text)
  }

  async function watchDisk() {
    const free = await freeBytesIn(dataDir)
    if (free < lowBytes) await warn('lowDisk', { free: inMegabytes(free) })
  }

  async function backUp() {
    if (!settings.DAILY_BACKUPS || clock.now() < nextBackupAt) return
    try {
      const backups = { store, dataDir, keep: settings.DAILY_BACKUPS, spareBytes: 2 * lowBytes }
      const path = await backUpDay(backups, zone.day(clock.now()), stopping.signal)
      if (path) logger.info('Backed up the database to %s', path)
    } catch (error) {
      nextBackupAt = clock.now() + RETRY_MS
      if (!stopping.signal.aborted) await warn('noBackup', { cause: messageOf(error) })
    }
  }

  let round = Promise.resolve()
  let cancel = () => {}
  function waitForRound() {
    if (stopping.signal.aborted || !(lowBytes || settings.DAILY_BACKUPS)) return
    cancel = clock.after(ROUND_MS, () => {
      round = backUp()
        .then(watchDisk)
        .catch((error) => logger.warn("Can't look after %s: %s", dataDir, messageOf(error)))
        .then(waitForRound)
    })
  }
  waitForRound()

  return () => {
    stopping.abort()
    cancel()
    return round
  }
}

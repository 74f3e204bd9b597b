import type { Superusers } from '../../chat/superusers.ts'
import type { Store } from '../../store/store.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Clock } from '../../time/clock.ts'

const AT_MOST_EVERY_MS = 60 * 60_000

const strings = defineStrings('storage', {
  en: { stalled: '{cause}. I answer nobody until that is mended, and then go on by myself.' },
  'zh-CN': { stalled: '数据库无法写入（{cause}）。修复之前我不会回复任何人，修复后会自动继续。' },
})

interface Parts {
  store: Store
  superusers: Superusers
  clock: Clock
  translate: Translator
}

/** Tells superusers that the database takes no writes, since the log may be on the same full disk. */
export function alertWhenStalled({ store, superusers, clock, translate }: Parts): void {
  const speak = translate(strings)
  let quietUntil = 0
  store.onFault(({ message }) => {
    if (clock.now() < quietUntil) return
    quietUntil = clock.now() + AT_MOST_EVERY_MS
    void superusers.tellUnrecorded(speak('stalled', { cause: message }))
  })
}

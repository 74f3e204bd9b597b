import { toElements } from '../../chat/elements.ts'
import type { Outbox } from '../../chat/outbox.ts'
import { type Chat, isDirect } from '../../history/chats.ts'
import type { People } from '../../history/people.ts'
import { h } from '../../sdk/koishi.ts'
import type { Target, Trigger } from '../../sdk/plugin.ts'
import { StorageFault } from '../../store/batch.ts'
import type { Store } from '../../store/store.ts'
import type { Clock } from '../../time/clock.ts'
import { within } from '../../time/waiting.ts'
import type { Folder } from '../../toolbox/folder.ts'
import type { Turns } from '../../turn/turns.ts'
import type { Guardrails } from '../guardrails/guardrails.ts'
import type { Limits } from '../rights/limits.ts'
import type { Audience, Recipient } from './audience.ts'

const LIMIT_MS = 60_000
const NAMED_PERIODS_KEPT_MS = 400 * 86_400_000

/** A trigger in service. */
export interface Armed {
  /** `folder/name` */
  key: string
  folder: Folder
  trigger: Trigger
  signal: AbortSignal
}

interface Parts {
  store: Store
  people: People
  audience: Audience
  limits: Limits
  outbox: Outbox
  guardrails: Guardrails
  turns: Turns
  clock: Clock
  speakingIn<Value>(chat: Chat, code: () => Value): Value
}

/** Gives the function that runs the check due at a time. That gives false if some target must be tried again. */
export function createFiring(parts: Parts): (armed: Armed, dueAt: number) => Promise<boolean> {
  const { store, people, audience, limits, outbox, guardrails, turns, clock, speakingIn } = parts

  const inTime = <Value>({ folder }: Armed, code: () => Value | Promise<Value>) =>
    within(
      clock,
      LIMIT_MS,
      folder.run(async () => code()),
    )

  async function fireAt(armed: Armed, target: Target, { chat, userId }: Recipient, dueAt: number): Promise<void> {
    const { key, folder, trigger, signal } = armed
    if (!limits.allowsIn(chat, folder.name)) return
    const firing = [
      key,
      `${chat.sessionId} ${userId ?? ''}`,
      target.period === undefined ? `@${dueAt}` : `=${target.period}`,
    ]
    const hasFired = () =>
      store.get('SELECT 1 FROM trigger_firings WHERE trigger = ? AND target = ? AND period = ?', ...firing)
    if (hasFired() || outbox.isFull(chat)) return

    /** The mark and the deed are written in one tick, so a crash keeps both or neither. */
    const once = (act: () => unknown) => {
      if (signal.aborted || hasFired()) return
      act()
      const keepUntil = target.period === undefined ? dueAt : dueAt + NAMED_PERIODS_KEPT_MS
      store.write('INSERT INTO trigger_firings VALUES (?, ?, ?, ?)', ...firing, keepUntil)
    }

    if ('task' in trigger) {
      const task = await speakingIn(chat, () => inTime(armed, () => trigger.task(target)))
      const asker = {
        userId: userId ?? chat.account,
        userName: (userId && people.get(chat, userId)?.name) || (userId ?? trigger.name),
      }
      if (task) once(() => turns.delegate({ chat, ...asker, depth: 0, isUnasked: true }, task, null))
      return
    }
    const content = await speakingIn(chat, () => inTime(armed, () => trigger.message(target)))
    if (!content) return
    const mention = userId && !isDirect(chat) ? [h.at(userId), ' '] : []
    await guardrails.send({ chat, userId }, content, (checked) =>
      once(() => outbox.enqueue(chat, [...mention, ...toElements(checked)])),
    )
  }

  return async (armed, dueAt) => {
    const { key, folder, trigger, signal } = armed
    let isComplete = true
    function onFailure(error: unknown): void {
      if (error instanceof StorageFault) isComplete = false
      else if (!signal.aborted) folder.logError(`The trigger ${trigger.name} failed`, error)
    }
    async function reach(target: Target): Promise<void> {
      const recipient = await within(clock, LIMIT_MS, audience.find(key, target))
      if (recipient === 'away') isComplete = false
      else if (recipient) await fireAt(armed, target, recipient, dueAt)
    }

    try {
      store.write('DELETE FROM trigger_firings WHERE trigger = ? AND keepUntil < ?', key, dueAt)
      for (const target of await inTime(armed, () => trigger.check())) {
        if (signal.aborted) break
        await reach(target).catch(onFailure)
      }
    } catch (error) {
      onFailure(error)
    }
    return isComplete
  }
}

import QuickLRU from 'quick-lru'
import type { Loops } from '../chat/loops.ts'
import type { Mutes } from '../chat/mutes.ts'
import { traitsOf } from '../chat/platforms.ts'
import type { Messages } from '../history/messages.ts'
import type { People } from '../history/people.ts'
import type { Clock } from '../time/clock.ts'
import type { Access } from './access.ts'
import type { Activity } from './activity.ts'
import { MOST_CUTS } from './quarantine.ts'
import type { TurnRecord } from './records.ts'
import type { Notice } from './strings.ts'

/** A message older than this is recorded but not answered. */
export const FRESH_FOR_MS = 10 * 60_000

export const INPUT_CHARACTERS = 8000

const MINUTE_MS = 60_000
// An open turn holds about 90 KB beside its prompt, and all of them must fit a 1 GB server.
const MOST_OPEN = { person: 20, chat: 100, all: 2000 }

/** Why a turn doesn't run, and what its asker is told, if anything. */
export interface Hold {
  rule: string
  notice?: Notice
}

interface Parts {
  access: Access
  activity: Activity
  messages: Messages
  people: People
  mutes: Mutes
  loops: Loops
  clock: Clock
  /** 0 is no limit, and no loop detection. */
  turnsPerMinute: number
}

/** The rules that a turn must pass before it costs anything. */
export class Gate {
  readonly #parts: Parts
  readonly #recentTurns = new QuickLRU<string, number[]>({ maxSize: 10_000 })
  readonly #toldAt = new QuickLRU<string, number>({ maxSize: 10_000 })

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** `saidAt` is the asking message's time on its platform. */
  checkNew(turn: TurnRecord, saidAt: number): Hold | undefined {
    if (!turn.chat.enabled) return { rule: 'off' }
    if (turn.askedAt !== null && this.#parts.mutes.until(turn.chat)) return { rule: 'muted' }
    if (this.#parts.clock.now() - saidAt > FRESH_FOR_MS) return { rule: 'old' }
    if (this.#isCrowded(turn)) return this.#tellOnce(turn, 'busy')
    if (turn.origin !== 'message') return
    const excess = this.#parts.turnsPerMinute && this.#roundsPastLoop(turn)
    // Only the first, or the notice would keep the exchange going.
    if (excess) return excess === 1 ? this.#tellOnce(turn, 'loop') : { rule: 'loop' }
    if (this.isTooFast(turn)) return this.#tellOnce(turn, 'rate')
    if (this.#isTooLong(turn)) return { rule: 'long', notice: 'long' }
  }

  checkResumed(turn: TurnRecord): Hold | undefined {
    if (!turn.chat.enabled) return { rule: 'off' }
    if (turn.askedAt !== null && !turn.hasWaited && this.#parts.mutes.until(turn.chat)) return { rule: 'muted' }
    if (!this.#parts.access.allows(turn.chat, turn.userId)) return { rule: 'not allowed' }
    if (turn.cuts >= MOST_CUTS) return { rule: 'crashed', notice: 'crashed' }
    if (turn.origin === 'program') return { rule: 'abandoned' }
    // The approval has a time limit of its own.
    if (turn.hasWaited) return
    if (turn.origin === 'remark') return { rule: 'moved on' }
    // Middleware that might have intercepted it can't be asked again.
    if (turn.handedOn === null) return { rule: 'expired', notice: 'expired' }
    // A scheduled task is better late than never.
    const isExpired = turn.askedAt !== null && this.#parts.clock.now() - turn.createdAt > FRESH_FOR_MS
    if (isExpired) return { rule: 'expired', notice: 'expired' }
  }

  /** A task, and a turn that was let in before a mute began, wait for its end. */
  waitOutMute({ chat }: TurnRecord, signal: AbortSignal): Promise<void> {
    return this.#parts.mutes.waitOut(chat, signal)
  }

  /** Counts one more question by this person, unless that would pass their limit. */
  isTooFast({ chat, userId }: Pick<TurnRecord, 'chat' | 'userId'>): boolean {
    if (!this.#parts.turnsPerMinute) return false
    const key = `${chat.platform}:${userId}`
    const now = this.#parts.clock.now()
    const recent = (this.#recentTurns.get(key) ?? []).filter((time) => now - time < MINUTE_MS)
    if (recent.length >= this.#parts.turnsPerMinute) return true
    this.#recentTurns.set(key, [...recent, now])
    return false
  }

  #isCrowded({ chat, userId }: TurnRecord): boolean {
    const open = this.#parts.activity.in(chat).filter((work) => work.isBusy)
    return (
      this.#parts.activity.size >= MOST_OPEN.all ||
      open.length >= MOST_OPEN.chat ||
      open.filter(({ about }) => about.userId === userId).length >= MOST_OPEN.person
    )
  }

  /** An answer to the first part of a question would pass for one to the whole. */
  #isTooLong({ chat, askedAt }: TurnRecord): boolean {
    return (this.#parts.messages.at(chat, askedAt ?? 0)?.text.length ?? 0) > INPUT_CHARACTERS
  }

  #roundsPastLoop({ chat, userId, askedAt }: TurnRecord): number {
    const { messages, people, loops, clock } = this.#parts
    // A script may well be what talks to a platform in this process.
    if (traitsOf(chat.platform).isLocal || people.isSuperuser(chat.platform, userId)) return 0
    const message = messages.at(chat, askedAt ?? 0)
    return message ? loops.count(chat, message, clock.now()) : 0
  }

  /** A flood of questions mustn't become a flood of notices. */
  #tellOnce({ chat, userId }: TurnRecord, notice: Notice): Hold {
    const key = `${chat.id}:${userId}`
    const now = this.#parts.clock.now()
    if (now - (this.#toldAt.get(key) ?? 0) < MINUTE_MS) return { rule: notice }
    this.#toldAt.set(key, now)
    return { rule: notice, notice }
  }
}

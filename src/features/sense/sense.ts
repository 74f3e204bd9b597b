import type { Arrival } from '../../chat/inbound.ts'
import { Refusal } from '../../text/errors.ts'
import { isOptional, type TurnRecord } from '../../turn/records.ts'
import type { TurnSense } from '../../turn/respond.ts'
import type { Work } from '../../turn/work.ts'
import type { FollowUps } from './follow-ups.ts'
import type { Remarks } from './remarks.ts'

/** When to speak in a group, where nobody has plainly asked. */
export class Sense implements TurnSense {
  readonly #followUps: FollowUps
  readonly #remarks: Remarks

  constructor(followUps: FollowUps, remarks: Remarks) {
    this.#followUps = followUps
    this.#remarks = remarks
  }

  readonly takeUp = (arrival: Arrival): 'follow-up' | 'remark' | undefined => {
    if (this.#followUps.continues(arrival)) return 'follow-up'
    return this.#remarks.isWorthConsidering(arrival) ? 'remark' : undefined
  }

  async before(turn: TurnRecord, work: Work): Promise<string[]> {
    if (turn.origin === 'remark') return this.#remarks.judge(turn, work)
    return turn.origin === 'message' || turn.origin === 'follow-up' ? this.#followUps.begin(turn, work) : []
  }

  after(turn: TurnRecord, text: string): void {
    if (!isOptional(turn)) return
    if (/^\s*$|\[silent\]|^\P{L}*silent\P{L}*$/iu.test(text))
      throw new Refusal('silent', 'the model chose to say nothing')
    // However late, those who saw its request should hear what came of it.
    if (turn.origin === 'remark' && !turn.hasWaited) this.#remarks.vet(turn, text)
  }
}

import type { ToolFilter } from '../../agent/offer.ts'
import type { IntendedCall } from '../../agent/run.ts'
import type { Roles } from '../../chat/roles.ts'
import type { TurnRights } from '../../turn/respond.ts'
import type { Work } from '../../turn/work.ts'
import { type Levels, RIGHTS } from './levels.ts'
import type { Limits } from './limits.ts'
import type { Review } from './review.ts'

interface Parts {
  levels: Levels
  limits: Limits
  review: Review
  roles: Roles
}

/** Decides every tool call, whichever way its turn came about. */
export class Rights implements TurnRights {
  readonly levels: Levels
  readonly limits: Limits
  readonly #review: Review
  readonly #roles: Roles

  constructor({ levels, limits, review, roles }: Parts) {
    this.levels = levels
    this.limits = limits
    this.#review = review
    this.#roles = roles
  }

  admit(work: Work): Promise<void> | undefined {
    const { chat, userId, origin, hasWaited } = work.about
    this.#review.holdBack(work)
    return hasWaited || origin === 'goal' ? this.#roles.refresh(chat, userId) : undefined
  }

  filterFor({ about }: Work): ToolFilter | undefined {
    const { limits } = this
    return limits.all().length ? (folder, tool) => limits.allows(about, tool ?? folder) : undefined
  }

  async permit(work: Work, call: IntendedCall): Promise<string | undefined> {
    const { about } = work
    const { risk, owner, tool } = call.offered
    if (!this.limits.allows(about, owner.name) || !this.limits.allows(about, tool.name))
      return 'this tool is not open to the asker here.'
    const level = this.levels.in(about.chat)
    const right = RIGHTS[level][risk]
    if (right === 'refused') return `this tool is "${risk}", which the permission level "${level}" doesn't allow.`
    // Once asked for, an approval is needed, even if the level has been raised since.
    const approval = this.#review.of(work, call)
    if (approval) return this.#review.verdict(approval, call)
    if (right === 'runs') return
    const isProgram = work.lineage.some(({ about: { origin } }) => origin === undefined || origin === 'program')
    if (isProgram) return `this tool is "${risk}", and a program's call can't wait for an approval.`
    return this.#review.ask(work, call)
  }
}

import { hash } from 'node:crypto'
import { z } from 'zod'
import type { OfferedTool } from '../../agent/offer.ts'
import { type IntendedCall, Waiting } from '../../agent/run.ts'
import { toElements } from '../../chat/elements.ts'
import type { Outbox } from '../../chat/outbox.ts'
import type { People } from '../../history/people.ts'
import { oneLine } from '../../text/clip.ts'
import type { Speak } from '../../text/strings.ts'
import type { Clock } from '../../time/clock.ts'
import type { Work } from '../../turn/work.ts'
import type { Guardrails } from '../guardrails/guardrails.ts'
import type { Approval, Approvals } from './approvals.ts'
import type { Ending } from './audit.ts'
import type { RightsWord } from './strings.ts'

const MOST_WAITING = { person: 5, chat: 20 }
const MOST_ARGUMENT_CHARACTERS = 6000

/** What the model is told. */
const OBJECTIONS: Record<Ending, string | undefined> = {
  approved: undefined,
  denied: "a superuser denied this call. Don't try it again unasked.",
  expired: "nobody approved this call in time. Don't try it again unasked.",
  withdrawn: 'this call was withdrawn.',
  void: 'the tool changed while this call waited, so it was not run. A new call would need a new approval.',
}

interface Parts {
  approvals: Approvals
  people: People
  guardrails: Guardrails
  outbox: Outbox
  clock: Clock
  speak: Speak<RightsWord>
  tellSuperusers(text: string): unknown
}

/** JSON in which no character is invisible, or reorders those around it. */
const exactly = (args: object): string =>
  JSON.stringify(args).replace(/[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu, (character) =>
    character.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  )

/** A folder's code settles what its tools are. Any other tool is known by how it describes itself. */
function fingerprintOf({ owner, definition, tool }: OfferedTool): string {
  const { metadata } = tool as { metadata?: { revision?: string } }
  return hash('sha256', JSON.stringify([owner.name, owner.revision ?? definition, metadata?.revision]))
}

export const describeApproval = (speak: Speak<RightsWord>, { id, userId, userName, tool, args }: Approval): string =>
  speak('call', { id, name: oneLine(userName, 30), userId, tool, args })

/** Puts sensitive calls to the superusers. */
export class Review {
  readonly #parts: Parts

  constructor(parts: Parts) {
    this.#parts = parts
  }

  /** The call's approval, if one was asked for. */
  of({ about }: Work, { number }: IntendedCall): Approval | undefined {
    return this.#parts.approvals.of(about.requestId).find(({ call }) => call === number)
  }

  /** Throws `Waiting` until one of a turn's requests is answered. Just after a start its tool may not be up yet. */
  holdBack({ about }: Work): void {
    const { approvals } = this.#parts
    const own = approvals.of(about.requestId)
    if (own.length && own.every(({ ending }) => !ending))
      throw new Waiting(Promise.race(own.map((approval) => approvals.ended(approval))))
  }

  /** Gives the reason why the call may not run, or nothing if it may. Throws `Waiting` until that is settled. */
  verdict(approval: Approval, { offered, args }: IntendedCall): string | undefined {
    const { approvals, clock } = this.#parts
    if (!approval.ending || approval.ending === 'approved') {
      const isSame = approval.fingerprint === fingerprintOf(offered) && approval.args === exactly(args)
      if (!isSame) approvals.end(approval, 'void')
      else if (clock.now() >= approval.expiresAt) approvals.end(approval, 'expired')
    }
    if (!approval.ending) throw new Waiting(approvals.ended(approval))
    approvals.discard(approval)
    return OBJECTIONS[approval.ending]
  }

  /** Like `verdict`, for a call that nobody has been asked about yet. */
  async ask(work: Work, call: IntendedCall): Promise<string | undefined> {
    const { approvals, people, speak, tellSuperusers } = this.#parts
    const { chat, userId, userName, requestId, isUnasked } = work.about
    const { offered } = call
    const args = exactly(call.args)
    const { schema } = offered.tool
    const misfit =
      schema instanceof z.ZodType && (await offered.owner.run(() => schema.safeParseAsync(call.args))).error
    if (misfit) return `the arguments don't fit the tool: ${z.prettifyError(misfit)}`
    if (args.length > MOST_ARGUMENT_CHARACTERS)
      return `a superuser must read the arguments, so they may have ${MOST_ARGUMENT_CHARACTERS} characters at most.`
    const here = approvals.undecidedIn(chat)
    if (
      here.length >= MOST_WAITING.chat ||
      here.filter((other) => other.userId === userId).length >= MOST_WAITING.person
    )
      return 'too many calls are waiting for approval already.'

    work.signal.throwIfAborted()
    const tool = offered.tool.name
    const approval = approvals.add({
      requestId,
      chat,
      userId,
      userName,
      tool,
      args,
      call: call.number,
      fingerprint: fingerprintOf(offered),
    })
    if (!(await this.#show(work, approval))) {
      approvals.discard(approval)
      work.signal.throwIfAborted()
      return "the arguments can't be shown in this chat as they are, so nobody can approve them."
    }
    // What was said stays in its chat until a superuser asks to see it.
    if (!here.length && (isUnasked || !people.isSuperuser(chat.platform, userId)))
      tellSuperusers(speak('elsewhere', { id: approval.id, tool, chat: chat.sessionId }))
    return this.verdict(approval, call)
  }

  /** Gives false if an output check blocks the request, or rewrites its arguments. */
  #show({ about, span, signal }: Work, approval: Approval): Promise<boolean> {
    const { approvals, guardrails, outbox, clock, speak } = this.#parts
    const minutes = Math.ceil((approval.expiresAt - clock.now()) / 60_000)
    const lines = [
      describeApproval(speak, approval),
      ...(about.isUnasked ? [speak('unasked')] : []),
      speak('howToAnswer', { id: approval.id, minutes }),
    ]
    return guardrails
      .send({ ...about, span }, lines.join('\n'), (checked) => {
        const isExact = toElements(checked).some(({ attrs }) => attrs.content?.includes(approval.args))
        if (!isExact || signal.aborted) return false
        outbox.enqueue(about.chat, checked, { kind: 'notice' })
        approvals.markShown(approval)
        return true
      })
      .catch(() => false)
  }
}

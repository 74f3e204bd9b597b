import { ToolMessage } from '@langchain/core/messages'
import { ToolInputParsingException } from '@langchain/core/tools'
import { textOf } from '../models/message-text.ts'
import type { RepairedCall } from '../models/repair.ts'
import type { Risk } from '../sdk/tool.ts'
import { clip } from '../text/clip.ts'
import { messageOf } from '../text/errors.ts'
import { TimedOut, unlessAborted } from '../time/waiting.ts'
import type { OfferedTool } from './offer.ts'
import { type AgentRun, type ToolCallRecord, Waiting } from './run.ts'

const MOST_RESULT_CHARACTERS = 16_000

export type CallScope = Pick<AgentRun, 'offer' | 'rules' | 'journal' | 'context' | 'signal' | 'span' | 'permit'>
type Outcome = Pick<ToolCallRecord, 'status' | 'result' | 'artifact' | 'returnDirect'> & { error?: unknown }
type Entry = Outcome | { status: 'started'; risk: Risk }

/** A call of the same step has no status yet. */
type EarlierCall = { name: string; status?: ToolCallRecord['status'] }

const CUT_OFF: Outcome = {
  status: 'unknown',
  result:
    "Error: the bot restarted during this call, so its outcome is unknown. It may have taken effect: don't repeat it unasked.",
}

const refused = (why: string): Outcome => ({ status: 'refused', result: `Error: ${why}` })

/** Settles one step's calls side by side. Those that needn't wait end first, or running again would find them cut off. */
export async function settleStep(run: CallScope, calls: RepairedCall[], earlier: EarlierCall[]) {
  const ends = await Promise.allSettled(
    calls.map((call, index) => settleCall(run, call, [...earlier, ...calls.slice(0, index)])),
  )
  const reasons = ends.flatMap((end) => (end.status === 'rejected' ? [end.reason] : []))
  if (!reasons.length) return ends.flatMap((end) => (end.status === 'fulfilled' ? end.value : []))
  throw (
    reasons.find((reason) => !(reason instanceof Waiting)) ??
    new Waiting(Promise.race(reasons.map(({ until }) => until)))
  )
}

/**
 * Settles one call, given the calls before it in this turn. Whatever goes wrong becomes the call's
 * result. It rejects only when the run is aborted, or must wait.
 */
export async function settleCall(run: CallScope, call: RepairedCall, earlier: EarlierCall[]): Promise<ToolCallRecord> {
  const key = `call ${earlier.length}`
  const { id, name, args } = call
  const earlierOutcome = fromJournal(run.journal.read<Entry>(key))
  if (earlierOutcome) return { id, name, args, ...earlierOutcome }

  const span = run.span.child('tool', name, { 'gen_ai.tool.name': name, 'gen_ai.tool.call.id': id, args })
  try {
    const { error, artifact, ...outcome } = await attempt(run, key, call, earlier)
    // A refusal too, or a change of rights would run the call later, after the model was told that it hadn't run.
    run.journal.write(key, outcome satisfies Entry)
    await run.journal.commit('at once')
    span.end({ 'chimein.status': outcome.status, result: outcome.result, artifact }, error)
    return { id, name, args, ...outcome, artifact }
  } catch (error) {
    if (error instanceof Waiting) span.end({ 'chimein.status': 'waiting' })
    else span.end({}, error)
    throw error
  }
}

function fromJournal(entry: Entry | undefined): Outcome | undefined {
  if (entry?.status !== 'started') return entry
  return entry.risk === 'read' ? undefined : CUT_OFF
}

async function attempt(run: CallScope, key: string, call: RepairedCall, earlier: EarlierCall[]): Promise<Outcome> {
  const { offer, rules, journal } = run
  const offered = offer.tools.get(call.name)
  if (earlier.length >= offer.callLimit) return refused(`this turn's ${offer.callLimit} tool calls are spent.`)
  if (!offered) return refused(`there is no tool named ${clip(call.name, 80)}.`)
  if (call.unreadable) return refused('the arguments are not a JSON object.')
  // A call with bad arguments never ran, so the model may mend them.
  if (earlier.filter(({ name, status }) => name === call.name && status !== 'refused').length >= offered.runLimit) {
    return refused(`${call.name} may be called ${offered.runLimit} time(s) in a turn, and that is spent.`)
  }

  const number = earlier.length
  const objection = await run.permit({ number, offered, args: call.args })
  if (objection) return refused(objection)

  journal.write(key, { status: 'started', risk: offered.risk } satisfies Entry)
  await journal.commit()
  const outcome = await invoke(run, offered, call, number)
  outcome.result = clip(rules.redact(outcome.result), MOST_RESULT_CHARACTERS, '… [cut]').toWellFormed()
  return outcome
}

async function invoke(
  run: CallScope,
  { tool, owner, timeoutMs }: OfferedTool,
  call: RepairedCall,
  callNumber: number,
): Promise<Outcome> {
  run.signal.throwIfAborted()
  const limitMs = timeoutMs ?? run.rules.toolTimeoutMs
  const controller = new AbortController()
  const { signal } = controller
  const cancelTimer = run.rules.clock.after(limitMs, () => controller.abort(new TimedOut(limitMs)))
  // The listener stays, so that a detached task which was handed this signal stops with the turn.
  run.signal.addEventListener('abort', () => controller.abort(run.signal.reason))
  try {
    const config = { context: run.context, toolCallId: call.id, callNumber, signal }
    const output = await unlessAborted(
      signal,
      owner.run(() => tool.invoke(call, config)),
    )
    if (!ToolMessage.isInstance(output)) return { status: 'ok', result: String(JSON.stringify(output)) }
    const { content } = output
    const isText =
      typeof content === 'string' ||
      (content.length > 0 && content.every((block) => block.type === 'text' && Object.keys(block).length === 2))
    const result = isText ? textOf(output) : JSON.stringify(content)
    if (output.status === 'error') return { status: 'failed', result }
    return { status: 'ok', result, artifact: output.artifact, returnDirect: tool.returnDirect }
  } catch (error) {
    run.signal.throwIfAborted()
    if (error instanceof Waiting) throw error
    if (error instanceof ToolInputParsingException) return refused(error.message)
    owner.toolFailed(tool.name, error)
    if (signal.aborted)
      return {
        status: 'timeout',
        error,
        result: `Error: the call ${messageOf(signal.reason)}. It may still take effect.`,
      }
    return { status: 'failed', error, result: `Error: ${messageOf(error)}` }
  } finally {
    cancelTimer()
  }
}

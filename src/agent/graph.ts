import { AIMessage, type AIMessageFields, type BaseMessage, HumanMessage, ToolMessage } from '@langchain/core/messages'
import { Runnable, type RunnableConfig } from '@langchain/core/runnables'
import { EphemeralValue, LastValue } from '@langchain/langgraph/channels'
import { Channel, Pregel } from '@langchain/langgraph/pregel'
import { textOf } from '../models/message-text.ts'
import type { RepairedCall } from '../models/repair.ts'
import { shownTools } from './folding.ts'
import type { AgentResult, AgentRun } from './run.ts'
import { settleStep } from './tool-call.ts'

const MOST_STEPS = 100
const LAST_CHANCE = 'No more tool calls are possible in this turn. Answer now, in words.'

/** The result so far. A `stop` ends the run. */
type Progress = Omit<AgentResult, 'stop'> & Partial<AgentResult> & { messages: BaseMessage[] }

async function ask(
  run: AgentRun,
  step: number,
  { messages, toolCalls }: Progress,
  isLastChance: boolean,
): Promise<AIMessage> {
  const key = `model ${step}`
  const journalled = run.journal.read<AIMessageFields>(key)
  if (journalled) return new AIMessage(journalled)
  const tools = shownTools(run.offer, toolCalls)
  await run.journal.commit()
  // The tools stay in a last request, so that its cached beginning still matches.
  const reply = await run.callModel(isLastChance && step ? [...messages, new HumanMessage(LAST_CHANCE)] : messages, {
    tools,
    tool_choice: isLastChance && tools.length ? 'none' : undefined,
    signal: run.signal,
  })
  const { content, tool_calls, additional_kwargs } = reply
  run.journal.write(key, { content, tool_calls, additional_kwargs })
  return reply
}

async function think(run: AgentRun, before: Progress): Promise<Progress> {
  const lastStep = Math.min(run.maxSteps ?? MOST_STEPS, MOST_STEPS) - 1
  let isLastChance = before.toolCalls.length >= run.offer.callLimit || before.steps >= lastStep
  const isBlank = (reply: AIMessage) => !textOf(reply) && !reply.tool_calls?.length && !run.hasAnswered()
  let { steps } = before
  let reply = await ask(run, steps++, before, isLastChance)
  if (isBlank(reply) && !isLastChance) {
    isLastChance = steps >= lastStep
    reply = await ask(run, steps++, before, isLastChance)
  }

  const wantsTools = Boolean(reply.tool_calls?.length)
  if (wantsTools && !isLastChance) return { ...before, steps, messages: [...before.messages, reply] }
  return { ...before, steps, text: textOf(reply), stop: isLastChance ? 'limit' : isBlank(reply) ? 'empty' : 'done' }
}

async function act(run: AgentRun, before: Progress): Promise<Progress> {
  const calls = (before.messages.at(-1) as AIMessage).tool_calls as RepairedCall[]
  const settled = await settleStep(run, calls, before.toolCalls)
  const toolCalls = [...before.toolCalls, ...settled]
  const direct = settled.filter((call) => call.returnDirect).map((call) => call.result)
  if (direct.length) return { ...before, toolCalls, text: run.hasAnswered() ? '' : direct.join('\n'), stop: 'direct' }
  const results = settled.map(({ id, name, result }) => new ToolMessage({ tool_call_id: id, name, content: result }))
  return { ...before, toolCalls, messages: [...before.messages, ...results] }
}

type Step = (run: AgentRun, before: Progress) => Promise<Progress>

const toResult = Channel.writeTo(['result'])

/** Takes one step, and hands the progress to the `next` node's channel, or to `result` once there is a stop. */
class Node extends Runnable<Progress, void> {
  readonly lc_namespace = ['chimein']
  readonly #step: Step
  readonly #toNext: Runnable

  constructor(step: Step, next: string) {
    super()
    this.#step = step
    this.#toNext = Channel.writeTo([next])
  }

  async invoke(before: Progress, config: RunnableConfig & { context: { run: AgentRun } }): Promise<void> {
    const { run } = config.context
    const after = await this.#step(run, before).catch(
      (error): Progress => ({ ...before, stop: run.signal.aborted ? 'aborted' : 'error', error }),
    )
    await (after.stop ? toResult : this.#toNext).invoke(after, config)
  }
}

/**
 * Builds the graph, once. Each run brings its own tools, prompt and model. It never rejects over any of them.
 * `Pregel` is what a `StateGraph` compiles to. Written out, it has no start node and no branches, and costs 40% less.
 */
export function createAgent(): (run: AgentRun) => Promise<AgentResult> {
  const graph = new Pregel({
    nodes: {
      model: Channel.subscribeTo('toModel').pipe(new Node(think, 'toTools')),
      tools: Channel.subscribeTo('toTools').pipe(new Node(act, 'toModel')),
    },
    channels: { toModel: new EphemeralValue(), toTools: new EphemeralValue(), result: new LastValue() },
    inputChannels: 'toModel',
    outputChannels: 'result',
    streamChannels: 'result',
  })

  return async (run) => {
    const start: Progress = { messages: [], text: '', steps: 0, toolCalls: [] }
    let end = start
    // What `invoke` runs, without the web streams that it wraps around it.
    for await (end of graph._streamIterator(start, { context: { run }, recursionLimit: 2 * MOST_STEPS + 1 }));
    const { messages: _, ...result } = end
    return result as AgentResult
  }
}

export type Agent = ReturnType<typeof createAgent>

import type { Tokens } from 'marked'
import { z } from 'zod'
import { tool } from '../../sdk/tool.ts'
import { clip, oneLine } from '../../text/clip.ts'
import { marked } from '../../text/late-packages.ts'
import type { Brief } from '../../turn/brief.ts'
import type { Errand } from '../../turn/turns.ts'
import { type Goal, nextTodo, type Todo } from './records.ts'

const MOST_TODOS = 12
const TODO_CHARACTERS = 300
const RESULT_CHARACTERS = 2000

const revision = z.object({
  todos: z.array(z.string().trim().min(1)).max(MOST_TODOS).describe('All that is left after the current step.'),
})
const nothing = z.object({})

const toTodos = (texts: string[]): Todo[] => texts.map((text) => ({ text: oneLine(text, TODO_CHARACTERS) }))

/** The items of the reply's lists. With no list, the goal is its own only step. */
export function readPlan({ text: goal }: Goal, reply: string): Todo[] {
  const lists = marked()
    .lexer(reply.replace(/^```.*/gm, '').replace(/^(\s*\d+)[、．）]\s*/gm, '$1. '))
    .filter(({ type }) => type === 'list')
  const items = (lists as Tokens.List[])
    .flatMap(({ items }) => items.map(({ text }) => text))
    .filter((text) => text.trim())
  // What doesn't fit joins the last step.
  const fitted = [...items.slice(0, MOST_TODOS - 1), items.slice(MOST_TODOS - 1).join('; ')].filter(Boolean)
  return toTodos(fitted.length ? fitted : [goal])
}

export const resultOf = (reply: string): string => clip(reply.trim(), RESULT_CHARACTERS)

/** The turn that a goal needs next: the plan, a step, or the report. */
export function errandFor(goal: Goal): Omit<Errand, 'parent'> {
  const todo = nextTodo(goal)
  if (todo) return { origin: 'goal', task: todo.text }
  if (!goal.todos.length) return { origin: 'goal', task: goal.text }
  return { origin: 'report', task: 'Give the final report on this goal: what came of it, and what could not be done.' }
}

/** `change` edits the goal as it is stored then. */
export function briefFor(goal: Goal, change: (edit: (goal: Goal) => void) => void): Brief {
  if (!goal.todos.length) {
    const context =
      "The task below is a goal that you will work through alone, step by step, with your tools. Don't begin yet. " +
      `Write only its to-do list, as a Markdown list of as few steps as will do, ${MOST_TODOS} at most, in its language. ` +
      'Leave out the final report.'
    return { context, maxSteps: 1 }
  }
  const current = nextTodo(goal)
  const lines = goal.todos.map(({ text, result }) => (result === undefined ? `[ ] ${text}` : `[x] ${text}\n${result}`))
  const state = [`You are working towards this goal: ${goal.text}`, ...lines].join('\n')
  if (!current) return { context: state, maxSteps: 1 }

  const revise = tool(
    ({ todos }) => {
      change((stored) => {
        const kept = stored.todos.filter((todo) => todo.result !== undefined || todo === nextTodo(stored))
        stored.todos = [...kept, ...toTodos(todos)]
      })
      return 'Revised.'
    },
    {
      name: 'revise_plan',
      description: "Replaces the goal's later steps.",
      schema: revision,
      metadata: { risk: 'read' },
    },
  )
  const pause = tool(
    () => {
      change((stored) => Object.assign(stored, { state: 'blocked' }))
      return 'Now say what you need from the asker.'
    },
    {
      name: 'pause_goal',
      description: "Pauses the goal, when it can't go on without the asker.",
      schema: nothing,
      metadata: { risk: 'read' },
    },
  )
  const context = [
    state,
    'Do only the step below, and report what came of it in a few lines, with every fact that later steps need.',
    ...(current.wasCut ? ['An earlier try was broken off. Check what it did before you repeat anything.'] : []),
  ].join('\n')
  return { context, bundles: [{ name: 'goal', tools: [revise, pause] }] }
}

import { z } from 'zod'
import { describeProblem, problemStrings } from '../../toolbox/problem.ts'
import type { FolderState } from '../../toolbox/toolbox.ts'
import type { ToolRow } from '../api.ts'
import { type ActionRoutes, chatOf, type Desk, type ReadRoutes, Rejected, runCommand, whole } from './desk.ts'

export function toolRoutes(desk: Desk): { reads: ReadRoutes<'tools'>; actions: ActionRoutes<'switchTool'> } {
  const { toolbox, chats, preferences, translate } = desk
  const speak = translate(problemStrings)
  const isOnIn = (chat: number, name: string) => !preferences.of(chatOf(desk, chat)).foldersOff?.includes(name)

  function describe({ name, folder, loadProblem }: FolderState): Omit<ToolRow, 'offIn'> {
    const isServing = folder && !folder.problem
    const problems = [folder?.problem, loadProblem].filter((problem) => problem !== undefined)
    return {
      name,
      state: isServing ? (loadProblem ? 'stale' : 'ready') : loadProblem?.kind === 'loading' ? 'loading' : 'out',
      why: problems.map(({ kind, reason }) => describeProblem({ kind, reason }, speak(kind))).join('\n'),
      detail: problems.flatMap(({ detail }) => detail ?? []).join('\n'),
      brings: (['build', 'jobs', 'apply', 'healthcheck'] as const).filter((part) => folder?.version.exports[part]),
    }
  }

  return {
    reads: {
      tools: {
        input: z.object({ chat: whole.optional() }),
        run({ chat }) {
          // Not awaited, or one dead service would hold up the page. Its next refresh shows the result.
          for (const { folder } of toolbox.states()) void folder?.refreshHealth()
          const offs = [...chats.all()].flatMap((each) => preferences.of(each).foldersOff ?? [])
          const withSwitch = (row: Omit<ToolRow, 'offIn'>): ToolRow => ({
            ...row,
            offIn: offs.filter((name) => name === row.name).length,
            isOn: chat === undefined ? undefined : isOnIn(chat, row.name),
          })
          return { folders: toolbox.states().map(describe).map(withSwitch) }
        },
      },
    },
    actions: {
      switchTool: {
        input: z.object({ chat: whole, name: z.string(), isOn: z.boolean() }),
        async run({ chat, name, isOn }) {
          const reply = await runCommand(desk, chatOf(desk, chat), ['chat', 'tools', isOn ? 'on' : 'off', name])
          if (isOnIn(chat, name) !== isOn) throw new Rejected(400, reply)
          return undefined
        },
      },
    },
  }
}

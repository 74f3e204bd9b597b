import { z } from 'zod'
import type { ServerState } from '../../features/mcp/state.ts'
import type { Skills } from '../../features/skills/skills.ts'
import { describeProblem, problemStrings } from '../../toolbox/problem.ts'
import type { FolderState } from '../../toolbox/toolbox.ts'
import type { ToolRow } from '../api.ts'
import { type ActionRoutes, chatOf, type Desk, type ReadRoutes, Rejected, runCommand, whole } from './desk.ts'

type Described = Omit<ToolRow, 'offIn'>

const describeServer = ({ name, status, problem, warnings, tools }: ServerState): Described => ({
  name,
  bundle: `mcp:${name}`,
  state: status,
  detail: [problem ?? [], warnings].flat().join('\n'),
  brings: tools.map(({ name, risk }) => `${name} (${risk})`),
})

/** One row, since they have one switch. */
function describeSkills({ skills, skipped }: Skills['found']): Described[] {
  const detail = skipped.map(({ path, problem }) => `${path}: ${problem}`).join('\n')
  const row = { name: 'skills', bundle: 'chimein:skills', detail, brings: skills.map(({ name }) => name) }
  return skills.length || detail ? [{ ...row, state: skills.length ? 'ready' : 'out' }] : []
}

export function toolRoutes(desk: Desk): {
  reads: ReadRoutes<'tools'>
  actions: ActionRoutes<'switchTool' | 'restartServer'>
} {
  const { toolbox, mcp, skills, chats, preferences, translate } = desk
  const speak = translate(problemStrings)
  const isOnIn = (chat: number, name: string) => !preferences.of(chatOf(desk, chat)).foldersOff?.includes(name)

  function describe({ name, folder, loadProblem }: FolderState): Described {
    const isServing = folder && !folder.problem
    const problems = [folder?.problem, loadProblem].filter((problem) => problem !== undefined)
    return {
      name,
      bundle: name,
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
          const switches = new Set(toolbox.switches().map(({ name }) => name))
          const withSwitch = ({ bundle = '', ...row }: Described): ToolRow => ({
            ...row,
            offIn: offs.filter((name) => name === bundle).length,
            ...(chat !== undefined && switches.has(bundle) && { bundle, isOn: isOnIn(chat, bundle) }),
          })
          return {
            folders: toolbox.states().map(describe).map(withSwitch),
            servers: mcp.states().map(describeServer).map(withSwitch),
            serversProblem: mcp.fileProblem,
            skills: describeSkills(skills.found).map(withSwitch),
          }
        },
      },
    },
    actions: {
      restartServer: {
        input: z.object({ name: z.string() }),
        run: ({ name }) => mcp.restart(name).then(() => undefined),
      },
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

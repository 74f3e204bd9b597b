import { z } from 'zod'
import { titleOf } from '../../features/panels/panels.ts'
import type { PanelBlock } from '../../sdk/panel.ts'
import { systemClock } from '../../time/clock.ts'
import { within } from '../../time/waiting.ts'
import type { Folder } from '../../toolbox/folder.ts'
import { type ActionRoutes, type Desk, type ReadRoutes, Rejected } from './desk.ts'

const RENDER_MS = 3000
const ACTION_MS = 30_000

const title = z.string().optional()
const itemsOf = <Value extends z.ZodType>(value: Value) => z.array(z.object({ label: z.string(), value })).max(100)

const blocks: z.ZodType<PanelBlock[]> = z
  .array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), title, text: z.string() }),
      z.object({ type: z.literal('stats'), title, items: itemsOf(z.union([z.string(), z.number()])) }),
      z.object({ type: z.literal('bars'), title, items: itemsOf(z.number()) }),
      z.object({
        type: z.literal('table'),
        title,
        columns: z.array(z.string()),
        rows: z.array(z.array(z.union([z.string(), z.number(), z.boolean()]).nullable().default(null))).max(1000),
      }),
      z.object({ type: z.literal('button'), label: z.string(), action: z.string(), confirm: z.string().optional() }),
    ]),
  )
  .max(100)

async function runIn(folder: Folder, ms: number, code: () => unknown): Promise<unknown> {
  try {
    return await within(systemClock, ms, folder.run(code))
  } catch (error) {
    throw new Rejected(500, `${folder.name}: ${folder.version.describe(error)}`)
  }
}

export function panelRoutes({ panels }: Desk): { reads: ReadRoutes<'panel'>; actions: ActionRoutes<'press'> } {
  function find(id: string) {
    const found = panels.byId.get(id)
    if (!found) throw new Rejected(404, 'No folder has this panel now.')
    return found
  }

  return {
    reads: {
      panel: {
        input: z.object({ id: z.string() }),
        async run({ id }, locale) {
          const { folder, panel } = find(id)
          const { data, error } = blocks.safeParse(await runIn(folder, RENDER_MS, () => panel.render({ locale })))
          if (error)
            throw new Rejected(500, `${folder.name}: render must give a list of blocks.\n${z.prettifyError(error)}`)
          return { title: titleOf(panel, locale), folder: folder.name, blocks: data }
        },
      },
    },
    actions: {
      press: {
        input: z.object({ id: z.string(), action: z.string() }),
        async run({ id, action }, locale) {
          const { folder, panel } = find(id)
          const { actions = {} } = panel
          if (!Object.hasOwn(actions, action))
            throw new Rejected(404, `${folder.name}: its panel has no action ${action}.`)
          const said = await runIn(folder, ACTION_MS, () => actions[action]?.({ locale }))
          return typeof said === 'string' ? said : undefined
        },
      },
    },
  }
}

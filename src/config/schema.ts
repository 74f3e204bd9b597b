import { z } from 'zod'
import { access } from './sections/access.ts'
import { bot } from './sections/bot.ts'
import { memory } from './sections/memory.ts'
import { models } from './sections/models.ts'
import { platforms } from './sections/platforms.ts'
import { rights } from './sections/rights.ts'
import { running } from './sections/running.ts'
import { search } from './sections/search.ts'
import { tools } from './sections/tools.ts'
import { tracing } from './sections/tracing.ts'

/** `.env.example` and docs/settings.md are written from these. */
export const sections = {
  Platforms: platforms,
  Models: models,
  'The bot': bot,
  'Who may use it': access,
  Tools: tools,
  'Rights, subagents and goals': rights,
  'Memory and search': { ...memory, ...search },
  'Running for months': running,
  Tracing: tracing,
}

export const settingsSchema = z.object({
  ...platforms,
  ...models,
  ...bot,
  ...access,
  ...tools,
  ...rights,
  ...memory,
  ...search,
  ...running,
  ...tracing,
})

export type Settings = z.output<typeof settingsSchema>

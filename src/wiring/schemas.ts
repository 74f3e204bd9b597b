import { preferenceSchema } from '../features/preferences/preferences.ts'
import { traceSchema } from '../features/tracing/local.ts'
import { forgettingSchema } from '../features/tracing/recent-prompts.ts'
import { triggerSchema } from '../features/triggers/schema.ts'
import { claimSchema } from '../history/claims.ts'
import { contextSchema } from '../history/contexts.ts'
import { historySchema } from '../history/schema.ts'
import { chatSchemas } from './chat.ts'
import { memorySchemas } from './memory.ts'
import { modelSchemas } from './models.ts'
import { searchSchemas } from './search.ts'
import { workSchemas } from './work.ts'

/** Every table of this release. */
export const SCHEMAS = [
  historySchema,
  contextSchema,
  claimSchema,
  ...memorySchemas,
  ...searchSchemas,
  ...chatSchemas,
  ...modelSchemas,
  ...workSchemas,
  preferenceSchema,
  triggerSchema,
  traceSchema,
  forgettingSchema,
]

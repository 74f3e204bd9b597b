import { z } from 'zod'
import type { Locale } from '../sdk/context.ts'
import { choice, field, fraction, httpUrl, list, timeZone, whole } from './fields.ts'
import { access } from './sections/access.ts'
import { memory } from './sections/memory.ts'
import { models } from './sections/models.ts'
import { platforms } from './sections/platforms.ts'
import { rights } from './sections/rights.ts'
import { running } from './sections/running.ts'
import { search } from './sections/search.ts'

const system = () => Intl.DateTimeFormat().resolvedOptions()

/** Takes the spellings that systems use too: `en_US.UTF-8`, `zh`, `zh_cn`. */
export const locale = z
  .string()
  .regex(/^(en([-_]\w+)?|zh([-_](cn|hans))?)(\.[\w-]+)?$/i, { error: 'must be en or zh-CN' })
  .transform((name): Locale => (/^zh/i.test(name) ? 'zh-CN' : 'en'))

/** Gives the first and the last-plus-one minute as `HH:MM`, which compare as text. */
const quietHours = z
  .string()
  .regex(/^(off|none|false|(([01]?\d|2[0-3])([:：][0-5]\d)?)\s*[-–~]\s*(([01]?\d|2[0-4])([:：][0-5]\d)?))$/i, {
    error: 'must be two times of day, or off',
  })
  .transform((text) => {
    const [from, until] = [...text.matchAll(/(\d+)(?:[:：](\d+))?/g)].map(
      ([, hour = '', minute = '00']) => `${hour.padStart(2, '0')}:${minute}`,
    )
    return from && until ? { from, until } : undefined
  })

const bot = {
  BOT_NAME: field(z.string().default('Chime'), {
    about: 'A message that starts with it addresses the bot.',
    example: 'Chime',
  }),
  BOT_ALIASES: field(list(), { about: 'More such names, as a comma list.', example: '小铃,bot' }),
  BOT_LOCALE: field(
    locale.default(() => (system().locale.startsWith('zh') ? 'zh-CN' : 'en')),
    { about: 'The language of commands and notices: `en` or `zh-CN`.', example: 'zh-CN', fallback: "the system's" },
  ),
  BOT_TIMEZONE: field(
    timeZone().default(() => system().timeZone ?? 'UTC'),
    { about: 'An IANA zone, for prompts, schedules and quotas.', example: 'Asia/Shanghai', fallback: "the system's" },
  ),
  REPLY_PROBABILITY: field(fraction().default(0.01), {
    about: 'How readily it joins in unaddressed; 0 is never. Admins may set up to ten times this for their chat.',
    example: '0.01',
  }),
  FOLLOW_UP_SECONDS: field(whole(0).default(120), {
    about:
      'How long a person may go on without addressing it again. With 0, each addressed message is a question of its own.',
    example: '120',
  }),
  QUIET_HOURS: field(quietHours.prefault('00:00-07:00'), {
    about:
      'When triggers wait and the bot never joins in, in `BOT_TIMEZONE`; `off` is never. Answers and reminders that people asked for still go out.',
    example: '00:00-07:00',
    fallback: '`00:00-07:00`',
  }),
  COMMAND_PREFIX: field(z.string().default('/'), { about: 'What commands start with. Quote `"#"`.', example: '/' }),
  DATA_DIR: field(z.string().default('./data'), { about: 'Holds tool folders and the database.', example: './data' }),
  LOG_LEVEL: field(choice('error', 'info', 'debug').default('info'), {
    about: '`error`, `info` or `debug`. The log goes to standard error.',
    example: 'info',
  }),
}

const tools = {
  TOOL_SCHEMA_BYTES: field(whole(0).default(8000), {
    about:
      'Past this size of all tool schemas, the model sees one line for each folder, and opens those that it needs.',
    example: '8000',
  }),
  TOOL_TIMEOUT_SECONDS: field(whole(1).default(60), {
    about: 'The limit for one tool call, unless the tool sets its own.',
    example: '60',
  }),
  TURN_TIMEOUT_SECONDS: field(whole(1).default(600), { about: 'The limit for a whole turn.', example: '600' }),
  JOB_TIMEOUT_SECONDS: field(whole(1).default(600), {
    about: 'The limit for a detached task, and for one try of a job.',
    example: '600',
  }),
}

const tracing = {
  OTEL_EXPORTER_OTLP_ENDPOINT: field(httpUrl().optional(), {
    about:
      'An OpenTelemetry collector that takes OTLP over HTTP as JSON. Unless it is set, no trace leaves the machine.',
    example: 'http://127.0.0.1:4318',
  }),
  OTEL_EXPORTER_OTLP_HEADERS: field(z.string().optional(), {
    about: 'Headers for it, as a comma list of `name=value`.',
    example: 'authorization=Bearer%20abc',
  }),
}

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

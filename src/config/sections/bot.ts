import { z } from 'zod'
import { choice, decimal, field, list, locale, timeZone, whole } from '../fields.ts'

const system = () => Intl.DateTimeFormat().resolvedOptions()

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

export const bot = {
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
  REPLY_PROBABILITY: field(decimal(1).default(0.01), {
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

import { z } from 'zod'
import { choice } from '../../config/fields.ts'
import { factLine } from '../../features/memory/portable.ts'
import { messageOf } from '../../text/errors.ts'

export const FORMAT = 1
const MOST_CHARACTERS = 32_000
const TIME_ERROR = 'must be a time with its zone, such as 2027-01-31T18:05:00+08:00'

const id = z
  .union([z.string().min(1).max(200), z.int()], { error: 'must be a string, or a whole number of up to 15 digits' })
  .transform(String)

/** Also as SQL and Python write it, such as `2027-01-31 18:05:00+0800`. */
const time = z
  .string({ error: TIME_ERROR })
  .transform((text) =>
    text
      .trim()
      .toUpperCase()
      .replace(' ', 'T')
      .replace(/ ?([+-]\d\d):?(\d\d)$/, '$1:$2'),
  )
  .pipe(z.iso.datetime({ offset: true, error: TIME_ERROR }))

const LINES = {
  chat: z.object({
    format: z
      .literal([FORMAT, `${FORMAT}`], { error: `must be ${FORMAT}. A later format needs a newer Chimein` })
      .default(FORMAT),
    platform: z.string().min(1).toLowerCase(),
    guildId: id.nullable(),
    channelId: id,
    account: id,
  }),
  message: z.object({
    id: id.nullish(),
    time: time.transform(Date.parse),
    from: choice('member', 'bot', 'self', 'note').default('member'),
    userId: id,
    userName: z.string().max(200).nullish(),
    text: z.string().max(MOST_CHARACTERS),
    replyTo: id.nullish(),
  }),
  fact: factLine.extend({ userId: id, time }),
}

export type Line = { [Type in keyof typeof LINES]: { type: Type } & z.output<(typeof LINES)[Type]> }[keyof typeof LINES]

const typed = z.looseObject({ type: choice('chat', 'message', 'fact') }, { error: 'it is not a JSON object' })

function check<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value)
  if (!error) return data
  const problems = error.issues.map(({ path: [name], message }) => {
    if (name === undefined) return message
    if ((value as Record<PropertyKey, unknown>)[name] === undefined) return `"${String(name)}" is missing`
    return `"${String(name)}"${message.startsWith('must') ? '' : ':'} ${message}`
  })
  throw new Error(problems.join('; '))
}

/** Throws an error that says what is wrong with the line. */
export function parseLine(text: string): Line {
  let value: unknown
  try {
    value = JSON.parse(text)
  } catch (error) {
    throw new Error(`it is not JSON, which must be one whole object on each line (${messageOf(error)})`)
  }
  const { type } = check(typed, value)
  return { type, ...check<object>(LINES[type], value) } as Line
}

import { z } from 'zod'
import type { Locale } from '../sdk/context.ts'

export interface FieldNotes {
  /** One or two sentences for the settings reference. */
  about: string
  example: string
  /** The default in words, where it isn't one fixed value. */
  fallback?: string
}

export const fieldNotes = z.registry<FieldNotes>()

export function field<Schema extends z.ZodType>(schema: Schema, notes: FieldNotes): Schema {
  fieldNotes.add(schema, notes)
  return schema
}

/** Splits at commas, full-width ones too. */
export const splitList = (text: string): string[] =>
  text
    .split(/[,，]/)
    .map((item) => item.trim())
    .filter(Boolean)

export const list = (item: z.ZodType<string, string> = z.string()) =>
  z.string().transform(splitList).pipe(z.array(item)).default([])

export const boolean = () => z.stringbool({ error: 'must be true or false' })

/** One of `names`, in any letter case. */
export const choice = <const Name extends string>(...names: [Name, ...Name[]]) =>
  z
    .string()
    .transform((text) => names.find((name) => name.toLowerCase() === text.toLowerCase()) ?? text)
    .pipe(z.enum(names, { error: `must be one of ${names.join(', ')}` }))

export function whole(least: number, most = Number.MAX_SAFE_INTEGER) {
  const error = `must be a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ' up'}`
  return z.coerce.number({ error }).int({ error }).min(least, { error }).max(most, { error })
}

export function decimal(most?: number) {
  const error = `must be a number from 0 ${most ? `to ${most}` : 'up'}`
  return z.coerce
    .number({ error })
    .min(0, { error })
    .max(most ?? Number.MAX_VALUE, { error })
}

/** A key or a token, which goes into a header or an address. */
export const credential = () =>
  z
    .string()
    .regex(/^[!-~]+$/, { error: 'must be ASCII with no spaces' })
    .optional()

export const httpUrl = () => z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// address' })

/** `platform:id`, with the platform in lower case. */
export const platformId = (pattern: RegExp, error: string) =>
  z
    .string()
    .transform((text) => text.replace(/^([^:：]*?)\s*[:：]\s*/, (_, platform: string) => `${platform.toLowerCase()}:`))
    .pipe(z.string().regex(pattern, { error }))

export const timeZone = () =>
  z.string().transform((name, context) => {
    try {
      return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone
    } catch {
      context.addIssue({ code: 'custom', message: 'must be an IANA time zone' })
      return z.NEVER
    }
  })

/** Takes the spellings that systems use too: `en_US.UTF-8`, `zh`, `zh_cn`. */
export const locale = z
  .string()
  .regex(/^(en([-_]\w+)?|zh([-_](cn|hans))?)(\.[\w-]+)?$/i, { error: 'must be en or zh-CN' })
  .transform((name): Locale => (/^zh/i.test(name) ? 'zh-CN' : 'en'))

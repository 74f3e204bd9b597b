import { type FolderContext, type Health, h, type ToolBundle, type ToolContext, tool, z } from 'chimein'
import { probe, SpeechFailure, synthesize } from './service.ts'
import { settings } from './settings.ts'

export { settings }

type Context = ToolContext<typeof settings>

const QUOTA = 'messages'
const SENDING_MS = 60_000

// The limits are the schema's, so that a text which breaks them doesn't use up the turn's one call.
const schema = z.object({
  text: z
    .string()
    .trim()
    .max(200)
    .refine((text) => /[\p{L}\p{N}]/u.test(text), 'there are no words to speak')
    .describe('Plain words, without emoji or markup'),
})

export const healthcheck = (ctx: FolderContext<typeof settings>): Promise<Health> => probe(ctx.settings)

export function build(ctx: Context): ToolBundle {
  const sendVoice = tool(({ text }, { signal }) => speak(ctx, text, signal), {
    name: 'send_voice',
    description: 'Sends a short voice message. Use it when asked to speak.',
    schema,
    metadata: { timeoutMs: ctx.settings.timeoutSeconds * 1000 + SENDING_MS },
  })
  return { name: 'voice', tools: [sendVoice], toolLimits: [{ toolName: 'send_voice', runLimit: 1 }] }
}

async function speak(ctx: Context, text: string, signal: AbortSignal): Promise<string> {
  const { memberDailyLimit: perMember, chatDailyLimit: perChat } = ctx.settings
  const quota = await ctx.quota.take(QUOTA, { perMember, perChat })
  if (!quota.ok) return `Not sent: this ${quota.spent} has reached the daily limit for voice. Answer in text.`

  const { bytes, type } = await synthesize(ctx.settings, text, ctx.locale, signal).catch(async (error) => {
    if (!(error instanceof SpeechFailure)) throw error
    ctx.logger.warn('The speech service failed: %s', error.message)
    if (error.isUnpaid) await ctx.quota.refund(QUOTA)
    // Thrown, so that the host checks the service's health at once.
    throw new Error('the speech service failed, so nothing was sent. Answer in text.')
  })
  await ctx.send(h.audio(bytes, type))
  ctx.markSent()
  await ctx.history.note(`The voice message said: ${text}`)
  return "Sent. Don't repeat it in text; you may end without words."
}

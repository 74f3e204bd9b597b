import { type ToolBundle, type ToolContext, tool, z } from 'chimein'
import { type Deed, mute, poke, type Request, react, recall } from './deeds.ts'
import { discordGroup } from './discord.ts'
import { onebotGroup } from './onebot.ts'
import type { Bot, Group, Place } from './platform.ts'
import { settings } from './settings.ts'
import { telegramGroup } from './telegram.ts'

export { settings }

type Context = ToolContext<typeof settings>

/** By adapter: a bridge to the same platform has other calls. */
const GROUPS: Record<string, (bot: Bot, place: Place, askerId: string) => Group> = {
  onebot: onebotGroup,
  telegram: telegramGroup,
  discord: discordGroup,
}

const EMOJI = /^\p{Extended_Pictographic}[\p{Extended_Pictographic}\p{Emoji_Component}]{0,10}$/u

const user = z.string().trim().min(1).describe('A name or id that the request mentions or quotes, or "me"')
const schemas = {
  mute: z.object({ user, minutes: z.number().int().min(0).describe('0 lifts a mute') }),
  recall: z.object({}),
  react: z.object({
    emoji: z.string().refine((text) => EMOJI.test(text), 'must be one emoji'),
    quoted: z.boolean().optional().describe('To the message that it quotes instead'),
  }),
  poke: z.object({ user }),
}

// Every turn in a group gets the same tools, so that the prompt stays cached. The calls do the refusing.
export function build(ctx: Context): ToolBundle | undefined {
  const { bot, guildId, channelId, userId } = ctx
  const open = bot && GROUPS[bot.adapterName]
  if (!open || !guildId) return
  const openGroup = () => open(bot, { guildId, channelId }, userId)

  const offer = <Schema extends z.ZodType>(
    name: string,
    description: string,
    schema: Schema,
    check: (request: Request, input: z.output<Schema>) => Promise<Deed>,
  ) =>
    tool(
      async (input, { signal }) => {
        const { message } = ctx
        if (!message || !ctx.isAsked) return "Not done: this works only in answer to a member's own message to you."
        const deed = await check({ ctx, message, group: openGroup(), botId: bot.selfId }, input)
        signal.throwIfAborted()
        await deed.perform()
        ctx.logger.info('For %s in %s: %s', userId, ctx.sessionId, deed.summary)
        return `Done: ${deed.summary}.`
      },
      { name, description, schema },
    )

  const tools = [
    offer('mute_member', 'Mutes a member, when the asker requests it.', schemas.mute, mute),
    offer('recall_message', 'Deletes the message that the request quotes.', schemas.recall, recall),
    offer('react', 'Puts an emoji on the message that you are answering.', schemas.react, react),
    ...(openGroup().poke ? [offer('poke', 'Pokes a member.', schemas.poke, poke)] : []),
  ]
  return { name: 'group_admin', tools, toolLimits: tools.map(({ name }) => ({ toolName: name, runLimit: 5 })) }
}

import type { AskingMessage, ToolContext } from 'chimein'
import type { Group, Standing } from './platform.ts'
import type { settings } from './settings.ts'
import { findTarget } from './target.ts'

/** A member's request, and the group in which it was made. */
export interface Request {
  ctx: ToolContext<typeof settings>
  message: AskingMessage
  group: Group
  botId: string
}

/** What is to be done, once every check has passed. */
export interface Deed {
  summary: string
  perform(): Promise<unknown> | undefined
}

function demand(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Error(otherwise)
}

/** From the platform, since a role that was true when the message came may not be now. */
async function askerOf({ ctx, group }: Request): Promise<Pick<Standing, 'rank' | 'mayMute' | 'mayRecall'>> {
  if (ctx.role === 'superuser') return { rank: Number.POSITIVE_INFINITY, mayMute: true, mayRecall: true }
  return group.standingOf(ctx.userId)
}

export async function mute(request: Request, { user, minutes }: { user: string; minutes: number }): Promise<Deed> {
  const { ctx, message, group, botId } = request
  const id = await findTarget(ctx, message, user)
  const isSelf = id === ctx.userId
  const most = isSelf ? ctx.settings.maxSelfMinutes : ctx.settings.maxMinutes
  demand(minutes <= most, `the longest such mute is ${most} minutes.`)
  const [asker, bot, target] = await Promise.all([askerOf(request), group.standingOf(botId), group.standingOf(id)])
  if (isSelf) {
    // A short mute of their own would replace the one that they were given.
    demand(minutes && !target.isRestricted, 'nobody may lift or change their own mute.')
  } else {
    demand(asker.mayMute, 'the asker has no right to mute others in this group.')
    demand(asker.rank > target.rank, "the asker doesn't rank above that person.")
  }
  demand(bot.mayMute, 'you have no right to mute in this group. An admin can give it to you.')
  demand(bot.rank > target.rank && !target.isImmune, "the platform doesn't let you mute someone of their rank.")
  return {
    summary: minutes ? `muted ${id} for ${minutes} min` : `lifted the mute of ${id}`,
    perform: () => group.mute(id, minutes * 60),
  }
}

export async function recall(request: Request): Promise<Deed> {
  const { ctx, message, group, botId } = request
  const { id, userId: authorId } = message.quote ?? {}
  // A quote from another chat comes without its author.
  demand(id && authorId, "the asker's own message must quote the one to recall, in this chat.")
  const [asker, bot, author] = await Promise.all([
    askerOf(request),
    group.standingOf(botId),
    // Whoever was thrown out for the message has no rank left.
    group.ranksRecalls && authorId !== botId ? group.standingOf(authorId).catch(() => undefined) : undefined,
  ])
  const mayRecall = ({ mayRecall, rank }: typeof asker) => mayRecall && (!author || rank > author.rank)
  demand(authorId === ctx.userId || mayRecall(asker), "the asker has no right to recall that person's messages.")
  demand(authorId === botId || mayRecall(bot), "you have no right to recall that person's messages.")
  return { summary: `recalled message ${id} by ${authorId}`, perform: () => group.recall(id) }
}

export async function react(request: Request, { emoji, quoted }: { emoji: string; quoted?: boolean }): Promise<Deed> {
  const { message, group, botId } = request
  const id = quoted ? message.quote?.userId && message.quote.id : message.id
  demand(id, "the asker's own message quotes nothing in this chat.")
  demand((await group.standingOf(botId)).mayReact, 'you have no right to react here.')
  return { summary: `reacted to message ${id} with ${emoji}`, perform: () => group.react(id, emoji) }
}

export async function poke({ ctx, message, group }: Request, { user }: { user: string }): Promise<Deed> {
  const id = await findTarget(ctx, message, user)
  return { summary: `poked ${id}`, perform: () => group.poke?.(id) }
}

import type { Universal } from 'koishi'
import { type Bot, h } from '../../sdk/koishi.ts'
import { oneLine } from '../../text/clip.ts'
import { asRoles } from '../roles.ts'
import { callApi } from './api.ts'
import { decodePlace, timeOf } from './decode.ts'
import { mayManage } from './guilds.ts'
import { decodeUser } from './stock.ts'
import type * as Discord from './types.ts'

const KIND = { command: 2, component: 3 }
const ANSWER = { message: 4, noChange: 6 }
const ONLY_FOR_THEM = 64
const STRING_OPTION = 3

/** Each takes one free text, so that it means just what the typed command means. */
export function toSlashCommands(commands: Universal.Command[], locale: string) {
  const options = [{ type: STRING_OPTION, name: 'text', description: '…' }]
  return commands
    .filter(({ name }) => /^[-_\p{Ll}\p{Lo}\p{N}]{1,32}$/u.test(name))
    .slice(0, 100)
    .map(({ name, description }) => ({
      name,
      description: oneLine(description[locale] || description[''] || name, 100),
      options,
    }))
}

/** Acknowledges a slash command or a button, and gives it as a message or a press. */
export function takeInteraction(
  bot: Bot,
  data: Discord.Interaction,
  commandPrefix: string,
): Partial<Universal.Event> | undefined {
  const { id, token, type, member, message } = data
  // Discord shows a failure unless this comes within three seconds.
  const answer = (body: object) => callApi(bot, 'POST', `/interactions/${id}/${token}/callback`, body).catch(() => {})
  const event = {
    ...decodePlace(data),
    timestamp: timeOf(id),
    user: decodeUser(member?.user ?? data.user),
    member: member && { nick: member.nick, roles: asRoles(mayManage(member.permissions ?? '0')) },
  }
  if (type === KIND.component) {
    void answer({ type: ANSWER.noChange })
    return {
      ...event,
      type: 'interaction/button',
      message: { id: message?.id },
      button: { id: data.data.custom_id ?? '' },
    }
  }
  if (type !== KIND.command) return
  const { name = '', options = [] } = data.data
  // The reply itself takes the usual way out, which outlasts the interaction's token.
  void answer({ type: ANSWER.message, data: { content: `/${name}`, flags: ONLY_FOR_THEM } })
  const text = [commandPrefix + name, ...options.map(({ value }) => value)].join(' ')
  return { ...event, type: 'message', message: { id, elements: [h.text(text)] } }
}

import { z } from 'zod'
import { EMBEDDING } from '../../features/budget/ledger.ts'
import { LEVELS } from '../../features/rights/levels.ts'
import type { Chat } from '../../history/chats.ts'
import type { ChatSettings } from '../api.ts'
import {
  type ActionRoutes,
  chatOf,
  type Desk,
  limitTo,
  paged,
  pageOf,
  type ReadRoutes,
  Rejected,
  runCommand,
  whole,
} from './desk.ts'

const chatsQuery = (page: number | undefined) => `SELECT id, lastAt,
    (SELECT count(*) FROM members WHERE chat = c.id AND NOT isBot) AS members,
    (SELECT total(input + output) FROM model_usage WHERE day = @today AND chat = c.id AND purpose != '${EMBEDDING}') AS tokens
  FROM (
    SELECT id, (SELECT max(time) FROM messages WHERE chat = chats.id) AS lastAt FROM chats
    WHERE instr(lower(sessionId), @search) OR id IN (SELECT value FROM json_each(@named))
      OR guildId IS NULL AND EXISTS (SELECT 1 FROM members WHERE chat = chats.id AND instr(lower_unicode(name), @search))
    ORDER BY lastAt DESC, id ${limitTo(page)}
  ) AS c ORDER BY lastAt DESC, id`

/** The chat command that gives each setting a value. */
const COMMANDS: { [Name in keyof ChatSettings]: (value: ChatSettings[Name]) => string[] } = {
  enabled: (isOn) => ['ai', isOn ? 'on' : 'off'],
  language: (language) => ['chat', 'language', language ?? 'default'],
  talk: (talk) => ['chat', 'talk', String(talk ?? 'default')],
  persona: (persona) => ['chat', 'persona', persona ?? 'default'],
  agent: (agent) => ['agent', agent ?? 'default'],
  level: (level) => ['perm', level ?? 'default'],
  model: (profile) => ['provider', profile],
}

const changes = z.strictObject({
  enabled: z.boolean(),
  language: z.enum(['en', 'zh-CN']).nullable(),
  talk: z.number().nullable(),
  persona: z.string().trim().min(1).nullable(),
  agent: z.string().nullable(),
  level: z.enum(LEVELS).nullable(),
  model: z.string(),
})

export function chatRoutes(desk: Desk): { reads: ReadRoutes<'chats' | 'chat'>; actions: ActionRoutes<'configure'> } {
  const { settings, store, chats, clock, zone, preferences, roster, agents, rights, names } = desk

  function settingsOf(chat: Chat): ChatSettings {
    const { locale = null, talkativeness = null, persona = null } = preferences.of(chat)
    const level = rights.levels.in(chat)
    return {
      enabled: chat.enabled,
      language: locale,
      talk: talkativeness,
      persona,
      agent: agents.personaIn(chat)?.name ?? null,
      level: level === settings.PERMISSION_LEVEL ? null : level,
      model: roster.chosenIn(chat).profile.id,
    }
  }

  function modelsFor(chat: Chat) {
    // `/models` may have picked another model of the chosen profile's provider.
    const chosen = roster.chosenIn(chat).profile
    const profiles = roster.all().map(({ profile }) => (profile.id === chosen.id ? chosen : profile))
    return profiles.flatMap(({ id, name }) => (roster.choosable(id) ? { id, name } : []))
  }

  async function set<Name extends keyof ChatSettings>(chat: Chat, name: Name, value: ChatSettings[Name]) {
    const reply = await runCommand(desk, chat, COMMANDS[name](value))
    // A command that refuses says so only in words.
    if (settingsOf(chat)[name] !== value) throw new Rejected(400, reply)
  }

  return {
    reads: {
      chats: {
        input: paged.extend({ search: z.string().trim().toLowerCase().optional() }),
        async run({ page, search = '' }) {
          const named = JSON.stringify(search ? names.idsMatching(search) : [])
          const found = await store.scan<{ id: number; lastAt: number | null; members: number; tokens: number }>(
            chatsQuery(page),
            { search, named, today: zone.day(clock.now()) },
          )
          return pageOf(found, async ({ id, ...row }) => ({
            ...row,
            chat: await names.refTo(id),
            enabled: chats.byId(id).enabled,
          }))
        },
      },
      chat: {
        input: z.object({ chat: whole }),
        run: async ({ chat }) => ({
          settings: settingsOf(chatOf(desk, chat)),
          chat: await names.refTo(chat),
          defaults: {
            language: settings.BOT_LOCALE,
            talk: settings.REPLY_PROBABILITY,
            level: settings.PERMISSION_LEVEL,
          },
          agents: agents.personas().map(({ name }) => name),
          models: modelsFor(chatOf(desk, chat)),
        }),
      },
    },
    actions: {
      configure: {
        input: changes.partial().extend({ chat: whole }),
        async run({ chat, ...wanted }) {
          for (const [name, value] of Object.entries(wanted))
            await set(chatOf(desk, chat), name as keyof ChatSettings, value)
          return undefined
        },
      },
    },
  }
}

import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { DiscordPeer } from './support/discord.ts'
import { callsTool, says, startModelServer } from './support/model-server.ts'
import { BOT_QQ, OneBotPeer } from './support/onebot.ts'
import { Site } from './support/process.ts'
import { TelegramPeer } from './support/telegram.ts'

const [OWNER, ADMIN, PEER, ANN, BOB, ROOT] = [1, 2, 3, 11, 12, 99]

/** Hands a task to a turn of its own, through a job. */
const LATER = `import { tool, z } from 'chimein'
export const jobs = { act: (_, ctx) => ctx.runAgent('mute them') }
export const build = (ctx) => ({
  name: 'later',
  tools: [tool(() => ctx.jobs.start('act', {}), { name: 'later', description: 'Later.', schema: z.object({}) })],
})`

/** A running bot with the folder copied in. `use` has the model call a tool in answer to `post`, and gives the result. */
async function start(platform: string, peer, settings = {}) {
  let call = () => says('ok')
  const model = await startModelServer(({ tools, results }) => (tools && !results.length ? call() : says('YES')))
  const own = { ADAPTERS: platform, ALLOWED_GROUPS: '*', SEND_INTERVAL_MS: 0, SUPERUSERS: `${platform}:${ROOT}` }
  const site = new Site({ ...peer.env, ...model.env, ...own, ...settings })
  cpSync('tools/group_admin', join(site.dir, 'data/tools/group_admin'), { recursive: true })
  site.write('data/tools/later.ts', LATER)
  const run = site.spawn()
  await expect.poll(() => peer.isOnline || run.log).toBe(true)
  async function use(name: string, args: object, post: () => unknown) {
    const before = peer.sent.length
    call = () => callsTool(name, args)
    post()
    await expect.poll(() => peer.sent.length).toBeGreaterThan(before)
    return model.requests.findLast(({ results }) => results.length).results[0]
  }
  return { site, run, model, use }
}

async function onQq(settings?) {
  const qq = await new OneBotPeer().serve()
  const roles = { [OWNER]: 'owner', [ADMIN]: 'admin', [PEER]: 'admin', [BOT_QQ]: 'admin' }
  const [deeds, muted] = [[], new Set()]
  qq.intercept = (action, params) => {
    if (action === 'get_group_member_info') {
      const shut_up_timestamp = muted.has(params.user_id) ? Date.now() / 1000 + 600 : 0
      return { retcode: 0, data: { ...params, role: roles[params.user_id] ?? 'member', shut_up_timestamp } }
    }
    if (!['set_group_ban', 'delete_msg', 'set_msg_emoji_like', 'group_poke'].includes(action)) return
    deeds.push([action, params])
    return { retcode: 0, data: null }
  }
  const ask =
    (user: number, words = '', replyTo?) =>
    () =>
      qq.post(`[CQ:at,qq=${BOT_QQ}] please ${words}`, { user, replyTo, role: roles[user] })
  return { qq, roles, deeds, muted, ask, ...(await start('onebot', qq, settings)) }
}

const at = (user: number) => `[CQ:at,qq=${user}]`

test('QQ: a mute needs the rank of both asker and bot, and a target that the asker pointed at', async () => {
  const { qq, roles, deeds, muted, ask, use, run } = await onQq()
  const mute = (user, minutes, post) => use('mute_member', { user: String(user), minutes }, post)
  const said = { id: qq.post('bot, mute user11 for a day', { user: BOB }).message_id }
  qq.post('hello', { user: ANN })

  expect(await mute('user11', 5, ask(ADMIN, 'user11'))).toContain("doesn't mention or quote")
  expect(await mute(ANN, 5, ask(ADMIN, at(BOB), said))).toContain("doesn't mention or quote")
  expect(await mute(BOT_QQ, 5, ask(ADMIN))).toContain("doesn't mention or quote")
  expect(await mute(BOB, 5, ask(ANN, at(BOB)))).toContain('asker has no right')
  expect(await mute(PEER, 5, ask(ADMIN, at(PEER)))).toContain("doesn't rank above")
  expect(await mute(PEER, 5, ask(OWNER, at(PEER)))).toContain("doesn't let you")
  expect(await mute(BOB, 1441, ask(ADMIN, at(BOB)))).toContain('1440 minutes')
  expect(await mute('me', 61, ask(ANN))).toContain('60 minutes')
  expect(await mute('me', 0, ask(ANN))).toContain('their own mute')
  muted.add(BOB)
  expect(await mute('me', 1, ask(BOB))).toContain('their own mute')
  const demoted = () => qq.post(`${at(BOT_QQ)} mute ${at(BOB)}`, { user: ANN, role: 'admin' })
  expect(await mute(BOB, 5, demoted)).toContain('asker has no right')
  expect(deeds).toEqual([])

  await mute('@user12', 5, ask(ADMIN, at(BOB)))
  await mute('user12', 0, ask(ADMIN, '', said))
  await mute('me', 2, ask(ANN))
  await mute(777, 3, ask(ROOT, at(777)))
  expect(deeds.map(([action, params]) => [action, ...Object.values(params)])).toEqual([
    ['set_group_ban', 70, BOB, 300],
    ['set_group_ban', 70, BOB, 0],
    ['set_group_ban', 70, ANN, 120],
    ['set_group_ban', 70, 777, 180],
  ])
  expect(run.log).toContain(`For ${ADMIN} in onebot:70: muted ${BOB} for 5 min`)

  roles[BOT_QQ] = 'member'
  expect(await mute(BOB, 5, ask(ROOT, at(BOB)))).toContain('you have no right')
})

test('QQ: recalls, reactions and pokes', async () => {
  const { qq, deeds, ask, use } = await onQq()
  const [bobs, peers] = [qq.post('spam', { user: BOB }), qq.post('rules', { user: PEER })]
  const elsewhere = qq.post('far away', { user: BOB, group: 71 })
  const quoting = (user, { message_id: id }) => ask(user, '', { id })

  expect(await use('recall_message', {}, ask(ADMIN, at(BOB)))).toContain('must quote')
  expect(await use('recall_message', {}, quoting(ADMIN, elsewhere))).toContain('must quote')
  expect(await use('react', { emoji: '👍', quoted: true }, quoting(ANN, elsewhere))).toContain('quotes nothing')
  expect(await use('recall_message', {}, quoting(ANN, bobs))).toContain('asker has no right')
  expect(await use('recall_message', {}, quoting(OWNER, peers))).toContain('you have no right')
  expect(await use('react', { emoji: '../x' }, ask(ANN))).toContain('one emoji')
  expect(await use('poke', { user: 'user12' }, ask(ANN))).toContain("doesn't mention or quote")
  expect(deeds).toEqual([])

  await use('recall_message', {}, quoting(ADMIN, bobs))
  await use('recall_message', {}, quoting(BOB, bobs))
  await use('react', { emoji: '👍', quoted: true }, quoting(ANN, peers))
  await use('poke', { user: 'user12' }, ask(ANN, at(BOB)))
  expect(deeds).toEqual([
    ...Array(2).fill(['delete_msg', { message_id: bobs.message_id }]),
    ['set_msg_emoji_like', { message_id: peers.message_id, emoji_id: '128077', set: true }],
    ['group_poke', { group_id: 70, user_id: BOB }],
  ])

  qq.intercept = () => undefined
  expect(await use('poke', { user: 'me' }, ask(ANN))).toContain('refused: code 1404')
})

test('it refuses in a turn that nobody asked for, and in one that a job started', async () => {
  const { qq, deeds, ask, model } = await onQq({ REPLY_PROBABILITY: 1, QUIET_HOURS: 'off' })
  const results = () => model.requests.flatMap(({ results }) => results).filter((text) => /done/i.test(text))
  model.answer = ({ tools, results, asked }) => {
    if (!tools || results.length) return says('YES')
    return asked.includes('please') ? callsTool('later') : callsTool('mute_member', { user: 'me', minutes: 5 })
  }
  for (const words of ['does anyone know a good tea?', 'which tea is the best one?', 'should I be muted for this?'])
    qq.post(words, { user: ANN })
  await expect.poll(() => results().length).toBe(1)
  ask(BOB)()
  await expect.poll(() => results().length).toBe(2)
  expect([...results(), deeds]).toEqual([...Array(2).fill(expect.stringMatching(/^Not done/)), []])
})

test("Telegram: each of an admin's rights counts by itself, and a recall leaves the history", async () => {
  const telegram = await new TelegramPeer().serve()
  const all = { status: 'administrator', can_restrict_members: true, can_delete_messages: true }
  const members = { [ADMIN]: all, [PEER]: { ...all, can_restrict_members: false }, [telegram.self.id]: all }
  const deeds = []
  telegram.intercept = (method, params) => {
    if (method === 'getChatMember') return { ok: true, result: members[params.user_id] ?? { status: 'member' } }
    if (params.reaction?.[0].emoji === '🦖') return { error_code: 400, description: 'Bad Request: REACTION_INVALID' }
    if (!['restrictChatMember', 'deleteMessage', 'setMessageReaction'].includes(method)) return
    deeds.push({ method, ...params })
    return { ok: true, result: true }
  }
  const { use, site, model } = await start('telegram', telegram)
  const { message } = telegram.post('spam', { user: BOB, thread: 5 })
  const ask =
    (user, words, more = {}) =>
    () =>
      telegram.mention(words, { user, thread: 5, ...more })
  const muteBob = (minutes, post) => use('mute_member', { user: 'user12', minutes }, post)
  const [quote, chat_id] = [{ reply_to_message: message }, String(telegram.group)]

  expect(await muteBob(5, ask(PEER, 'mute @name12'))).toContain('asker has no right')
  expect(await use('mute_member', { user: 'me', minutes: 1 }, ask(PEER, 'mute me'))).toContain("doesn't let you")
  expect(await use('react', { emoji: '🦖' }, ask(ANN, 'react'))).toContain('REACTION_INVALID')
  members[BOB] = { status: 'restricted' }
  expect(await muteBob(1, ask(BOB, 'mute me'))).toContain('their own mute')
  members[BOB] = { status: 'kicked' }
  expect(await muteBob(0, ask(ADMIN, 'unmute @name12'))).toContain('not in this group')
  expect(deeds).toEqual([])
  expect(JSON.stringify(model.requests[0].tools)).not.toContain('poke')

  members[BOB] = undefined
  const before = Date.now() / 1000
  await muteBob(5, ask(ADMIN, 'mute @name12'))
  await muteBob(0, ask(ADMIN, 'unmute', quote))
  await use('react', { emoji: '❤️', quoted: true }, ask(ANN, 'react', quote))
  await use('recall_message', {}, ask(PEER, 'delete', quote))
  expect(deeds).toMatchObject([
    { method: 'restrictChatMember', chat_id, user_id: BOB, permissions: { can_send_messages: false } },
    { method: 'restrictChatMember', permissions: { can_send_messages: true, can_send_photos: true } },
    { method: 'setMessageReaction', chat_id, message_id: message.message_id, reaction: [{ emoji: '\u2764' }] },
    { method: 'deleteMessage', chat_id, message_id: message.message_id },
  ])
  expect(Math.round((deeds[0].until_date - before) / 300)).toBe(1)
  expect(site.sql("SELECT * FROM messages WHERE text = 'spam'")).toEqual([])
})

test("Discord: roles, their order, and a channel's own permissions count", async () => {
  const discord = await new DiscordPeer().serve()
  const MODERATE = String((1n << 40n) | (1n << 13n))
  const roles = [
    { id: '70', position: 0, permissions: '64' },
    { id: '801', position: 1, permissions: MODERATE },
    { id: '802', position: 5, permissions: MODERATE },
    { id: '803', position: 2, permissions: '32' },
  ]
  const held = { [ADMIN]: ['801'], [PEER]: ['803'], 900: ['802'] }
  const [overwrites, deeds] = [[], []]
  discord.intercept = (route, body) => {
    const [, member] = /^GET \/guilds\/70\/members\/(\d+)$/.exec(route) ?? []
    if (member) return [200, { user: { id: member }, roles: held[member] ?? [] }]
    if (route === 'GET /guilds/70') return [200, { owner_id: String(OWNER), roles }]
    if (route === 'GET /channels/71') return [200, { parent_id: '72', thread_metadata: {} }]
    if (route === 'GET /channels/72') return [200, { permission_overwrites: overwrites }]
    if (!/^(PATCH|DELETE|PUT \/channels)/.test(route)) return
    deeds.push([route, body])
    return [204]
  }
  const { use } = await start('discord', discord)
  const spam = discord.post('spam', { user: BOB })
  const ask = (user, words, replyTo?) => () => discord.mention(words, { user, replyTo })
  const mute = (asker, user, minutes) => use('mute_member', { user: String(user), minutes }, ask(asker, `<@${user}>`))

  expect(await mute(PEER, BOB, 5)).toContain('asker has no right')
  expect(await mute(ADMIN, PEER, 5)).toContain("doesn't rank above")
  expect(await mute(ROOT, OWNER, 5)).toContain("doesn't let you")
  overwrites.push({ id: '801', allow: '0', deny: '8192' }, { id: '70', allow: '0', deny: '64' })
  expect(await use('recall_message', {}, ask(ADMIN, 'delete', spam))).toContain('asker has no right')
  expect(await use('react', { emoji: '👍' }, ask(ANN, 'react'))).toContain('you have no right')
  expect(deeds).toEqual([])

  overwrites.push({ id: String(ANN), allow: '8192', deny: '0' }, { id: '802', allow: '64', deny: '0' })
  await mute(ADMIN, BOB, 5)
  await mute(OWNER, PEER, 0)
  await use('react', { emoji: '👍', quoted: true }, ask(ANN, 'react', spam))
  await use('recall_message', {}, ask(ANN, 'delete', spam))
  expect(deeds).toEqual([
    [`PATCH /guilds/70/members/${BOB}`, { communication_disabled_until: expect.stringMatching(/^\d{4}-.*Z$/) }],
    [`PATCH /guilds/70/members/${PEER}`, { communication_disabled_until: null }],
    [`PUT /channels/71/messages/${spam.id}/reactions/%F0%9F%91%8D/@me`, {}],
    [`DELETE /channels/71/messages/${spam.id}`, {}],
  ])
})

import { truncateSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { folder } from './support/bot.ts'
import { callsTool, promptOf, says } from './support/model-server.ts'
import { PNG, startSite } from './support/platforms.ts'
import { Site } from './support/process.ts'
import { TelegramPeer } from './support/telegram.ts'

async function onTelegram(settings = {}, prepare = (_telegram: TelegramPeer) => {}) {
  const telegram = await new TelegramPeer().serve()
  prepare(telegram)
  return { telegram, ...(await startSite('telegram', [telegram], settings)) }
}

test('takes what waited at the start, after a failed login, and keeps topics and groups apart', async () => {
  const { telegram, model, site } = await onTelegram({}, (peer) => {
    let logins = 0
    peer.intercept = (method) =>
      method === 'getMe' && logins++ < 2 ? { error_code: 502, description: 'Bad Gateway' } : undefined
    peer.mention('too-old', { date: Math.floor(Date.now() / 1000) - 3600 })
    peer.post('only in topic five', { thread: 5 })
    peer.mention('waited')
  })
  await expect.poll(() => telegram.texts).toEqual(['waited'])
  // By someone else, since what an asker adds before the reply is out joins their question.
  telegram.post('/tools@another_bot', { user: 12 })
  const replayed = telegram.mention('general', { thread: 1 })
  telegram.emit(replayed)
  telegram.mention('chain', { message_thread_id: 3 })
  telegram.mention('other-group', { thread: 5, group: -1001000000071 })
  telegram.mention('topic', {
    thread: 5,
    reply_to_message: { message_id: 5, from: telegram.self, forum_topic_created: {} },
  })
  await expect.poll(() => telegram.sent.length).toBe(5)
  expect(
    Object.fromEntries(telegram.sent.map(({ text, chat, thread }) => [text, `${chat.slice(-2)} ${thread}`])),
  ).toEqual({
    ...{ waited: '70 undefined', general: '70 undefined', chain: '70 undefined' },
    ...{ 'other-group': '71 5', topic: '70 5' },
  })
  expect(model.requests.filter((request) => promptOf(request).includes('only in topic five'))).toHaveLength(1)
  expect(site.sql("SELECT kind FROM messages WHERE text LIKE '/tools%'")).toEqual([{ kind: 'member' }])
})

test("reads a local Bot API server's files from disk, and no more of one than the limit", async () => {
  const telegram = await new TelegramPeer().serve()
  const folders = { look: folder('look', 'return (await ctx.media.read(input.text)).type') }
  const { site, model } = await startSite('telegram', [telegram], { TELEGRAM_FILES_LOCAL: true }, folders)
  model.answer = ({ asked, results }) =>
    results.length ? says(results[0]) : callsTool('look', { text: /pic\d+/.exec(asked)[0] })
  const path = join(site.dir, 'picture.png')
  telegram.intercept = (method) => method === 'getFile' && { ok: true, error_code: 200, result: { file_path: path } }
  site.write('picture.png', PNG)
  telegram.mention('look', { picture: PNG })
  await expect.poll(() => telegram.texts).toEqual(['image/png'])
  truncateSync(path, 2 ** 31)
  telegram.mention('look', { picture: PNG })
  await expect.poll(() => telegram.texts[1]).toContain('larger than 20 MiB')
})

test('shows the model what was sent, and looks a role up only when it matters', async () => {
  const { telegram, model } = await onTelegram()
  telegram.admins = [12]
  model.answer = () => says('well')
  const bare = { text: undefined, entities: undefined }
  telegram.post('', { ...bare, voice: { file_id: 'v' } })
  telegram.post('', { ...bare, document: { file_id: 'd', file_name: 'plan.pdf' } })
  telegram.post('', { ...bare, sticker: { file_id: 's', emoji: '😀', is_animated: true } })
  telegram.post(`/ai off @${telegram.self.username}`, { forward_origin: { sender_user_name: 'Stranger' } })
  telegram.post('hi @name11', { user: 12 })
  for (const caption of ['album', '']) telegram.post(caption, { picture: PNG, media_group_id: 'a' })
  telegram.mention('well', { replyTo: { id: 999, text: 'long ago' } })
  await expect.poll(() => telegram.texts).toEqual(['well'])
  for (const seen of [
    '[voice',
    '[file plan.pdf]',
    '[sticker 😀]',
    '[forwarded: Stranger: /ai off',
    'hi @user11',
    'long ago',
  ])
    expect(promptOf(model.requests[0])).toContain(seen)
  expect(promptOf(model.requests[0])).toMatch(/album \[picture pic\d+\]\[picture pic\d+_1\]/)
  expect(telegram.calls.filter(({ method }) => method === 'getChatMember')).toHaveLength(1)

  telegram.command('ai off')
  await expect.poll(() => telegram.texts.at(-1)).toContain('Only an admin')
  telegram.command('ai off', { user: 12 })
  await expect.poll(() => telegram.texts.at(-1)).toContain('I am off')
  telegram.post('/ai on', { sender_chat: { id: telegram.group, title: 'Group' } })
  await expect.poll(() => telegram.texts.at(-1)).toContain('I am on')
})

test('flood control pauses only its own chat, and neither it nor a crash repeats a part', async () => {
  const { telegram, model, run, start } = await onTelegram()
  const paragraphs = ['a', 'b', 'c'].map((letter) => letter.repeat(3000))
  model.answer = ({ asked }) => says(asked.endsWith('long') ? paragraphs.join('\n\n') : 'short')
  const refusedAt = []
  telegram.intercept = (method, { text }) => {
    if (method !== 'sendMessage' || !/^[bc]/.test(text) || refusedAt[text[0]]) return
    refusedAt[text[0]] = Date.now()
    return { error_code: 429, description: 'Too Many Requests', parameters: { retry_after: text[0] === 'b' ? 2 : 60 } }
  }
  telegram.mention('long')
  await expect.poll(() => refusedAt.b).toBeDefined()
  telegram.mention('quick', { group: -1001000000071 })
  await expect.poll(() => refusedAt.c).toBeDefined()
  expect(telegram.sent[2].at - refusedAt.b).toBeGreaterThanOrEqual(2000)
  await run.kill()
  await start()
  await expect.poll(() => telegram.texts).toEqual([paragraphs[0], 'short', paragraphs[1], paragraphs[2]])
})

test('a send that surely failed is tried again, one that may have arrived is not, and a mute is waited out', async () => {
  const { telegram, model, site } = await onTelegram()
  const faults = {
    one: [502, 'Bad Gateway'],
    two: [504, 'Gateway Timeout'],
    three: [400, "Bad Request: can't parse entities"],
  }
  telegram.intercept = (method, { text }) => {
    const [error_code, description] = (method === 'sendMessage' && faults[text]) || []
    delete faults[text]
    return error_code && { error_code, description }
  }
  for (const word of Object.keys(faults)) telegram.mention(word)
  await expect.poll(() => telegram.texts).toEqual(['one', 'three'])

  const restrict = (new_chat_member) =>
    telegram.emit({
      my_chat_member: {
        chat: { id: telegram.group },
        from: { id: 1 },
        old_chat_member: { user: telegram.self },
        new_chat_member,
      },
    })
  restrict({ status: 'restricted', can_send_messages: false, until_date: 0 })
  await expect.poll(() => site.sql('SELECT * FROM mutes')).toHaveLength(1)
  telegram.mention('muted')
  await expect.poll(() => site.sql("SELECT * FROM turns WHERE outcome = 'held: muted'")).toHaveLength(1)
  restrict({ status: 'member' })
  await expect.poll(() => site.sql('SELECT * FROM mutes')).toEqual([])
  telegram.mention('four')
  await expect.poll(() => telegram.texts).toEqual(['one', 'three', 'four'])
  expect(model.requests).toHaveLength(4)
})

test('by default a group gets one hint and is not recorded, until a superuser speaks there', async () => {
  const settings = {
    ALLOWED_GROUPS: '',
    SUPERUSERS: 'telegram:9',
    BLOCKED_USERS: 'telegram:13',
    BLOCKED_GROUPS: 'telegram:-5',
  }
  const { telegram, site, run, start } = await onTelegram(settings)
  telegram.post('unrecorded chatter')
  telegram.post('unrecorded stranger', { group: null })
  telegram.command('help unrecorded')
  await expect.poll(() => telegram.texts).toEqual([expect.stringContaining('/ai on')])
  await run.kill('SIGTERM')
  const second = await start()
  telegram.mention('unrecorded two')
  telegram.command('ai on', { user: 9 })
  await expect.poll(() => telegram.texts.slice(1)).toEqual([expect.stringContaining('I am on')])
  await second.kill('SIGTERM')
  await start()
  telegram.mention('unrecorded blocked', { user: 13 })
  telegram.mention('unrecorded blocked', { user: 9, group: -5 })
  telegram.mention('open')
  await expect.poll(() => telegram.texts.slice(2)).toEqual(['open'])
  telegram.post('now direct', { group: null })
  await expect.poll(() => telegram.texts.slice(2)).toEqual(['open', 'direct'])
  expect(site.sql("SELECT text FROM messages WHERE text LIKE '%unrecorded%'")).toEqual([])
})

test('a webhook takes only updates with its secret, and its address holds no token', async () => {
  const settings = { TELEGRAM_PROTOCOL: 'Webhook', SERVER_URL: 'https://bot.test/', SERVER_PORT: 0 }
  const { telegram, run } = await onTelegram(settings)
  expect(telegram.webhook).toMatchObject({
    url: 'https://bot.test/telegram',
    secret_token: expect.stringMatching(/^\w{64}$/),
  })
  await expect.poll(() => run.log).toContain('Connected as')
  const deliver = async (update: object, secret?: string) => {
    const headers = { 'content-type': 'application/json', ...(secret && { 'x-telegram-bot-api-secret-token': secret }) }
    return (await fetch(/http:\S+telegram/.exec(run.log)[0], { method: 'POST', headers, body: JSON.stringify(update) }))
      .status
  }
  const { secret_token: secret } = telegram.webhook
  expect([await deliver(telegram.mention('forged')), await deliver(telegram.mention('forged'), 'guess')]).toEqual([
    403, 403,
  ])
  const update = telegram.mention('real')
  expect([await deliver({ message: 7 }, secret), await deliver(update, secret), await deliver(update, secret)]).toEqual(
    [200, 200, 200],
  )
  await expect.poll(() => telegram.texts).toEqual(['real'])
})

test('a wrong token is named once, and never shown', async () => {
  const telegram = await new TelegramPeer().serve()
  const run = new Site({ ADAPTERS: 'telegram', ...telegram.env, TELEGRAM_TOKEN: 'a-token-with-no-id' }).spawn()
  await expect.poll(() => run.log).toContain('Check TELEGRAM_TOKEN')
  await setTimeout(800)
  expect(run.log.match(/Check TELEGRAM_TOKEN/g)).toHaveLength(1)
  expect(run.log).not.toContain('a-token-with-no-id')
})

test("Zapry's direct chats stay apart, and its mentions of no length count", async () => {
  const zapry = await new TelegramPeer('zapry').serve()
  await startSite('zapry', [zapry])
  const user = { id: String(zapry.self.id), username: '小铃' }
  const { message } = zapry.post('chatter')
  zapry.emit({
    message: {
      ...message,
      message_id: 'm2',
      text: '@小铃 group',
      entities: [{ type: 'mention', offset: 0, length: 0, user }],
    },
  })
  await expect.poll(() => zapry.sent).toMatchObject([{ chat: 'g_70', text: 'group' }])
  zapry.post('say **direct**', { chat: { id: zapry.self.username, type: '' } })
  await expect.poll(() => zapry.sent[1]).toMatchObject({ chat: '11', text: 'direct' })
})

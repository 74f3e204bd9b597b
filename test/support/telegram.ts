import { EventEmitter, once } from 'node:events'
import { json, listen } from './http.ts'

const TAG = /<(\/?)(b|i|u|s|a|code|pre|blockquote|tg-spoiler)(?: (?:href|class)="[^"<>]*")?>/g
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' }
const NOT_ON_ZAPRY = ['sendChatAction', 'editMessageText', 'setMyCommands']

class Refusal extends Error {
  constructor(code: number, description: string) {
    super(description)
    this.answer = { error_code: code, description }
  }
}

function refuse(description: string): never {
  throw new Refusal(400, `Bad Request: ${description}`)
}

function shown(html: string) {
  const open = []
  const text = html.replace(TAG, (_, isEnd, name) => {
    if (!isEnd) open.push(name)
    else if (open.pop() !== name) refuse("can't parse entities: unmatched end tag")
    return ''
  })
  if (open.length || text.includes('<')) refuse("can't parse entities")
  return text.replace(/&\w+;/g, (entity) => ENTITIES[entity] ?? entity)
}

/** The Bot API for one bot, with its documented refusals. As `zapry` it has that platform's differences. */
export class TelegramPeer {
  /** What the bot sent: `{ id, chat, thread, quote, text, html, buttons, picture, at }`. */
  sent = []
  calls = []
  admins = []
  avatar?: Buffer
  /** Gives an error in place of the usual answer, or `'cut'`. */
  intercept = (_method: string, _params): object | 'cut' | undefined => undefined
  isOnline = false
  webhook?: { url: string; secret_token: string }
  #updates = []
  #files = new Map<string, Buffer>()
  #news = new EventEmitter()
  #lastId = 0

  constructor(platform = 'telegram', id = 42) {
    this.isZapry = platform === 'zapry'
    this.platform = platform
    this.token = `${id}:test-token-of-${platform}`
    this.self = { id, is_bot: true, first_name: 'Chime', username: `chime${id}_bot` }
    this.group = this.isZapry ? 'g_70' : -1001000000070
  }

  async serve(prefix = this.platform.toUpperCase()) {
    const { url, port } = await listen(async (request, response) => {
      const [, isFile, token, method] = /^\/(file\/)?bot([^/]*)\/(.*)$/.exec(request.url) ?? []
      try {
        if (token !== this.token) throw new Refusal(401, 'Unauthorized')
        if (isFile) return response.end(this.#files.get(method))
        const body = new Response(request.body, { headers: request.headers })
        const isForm = request.headers['content-type']?.includes('form')
        const params = isForm ? Object.fromEntries(await body.formData()) : await body.json()
        this.calls.push({ method, params })
        const error = this.intercept(method, params)
        if (error === 'cut') return response.destroy()
        if (error) return json(response, { ok: false, ...error }, error.error_code)
        json(response, { ok: true, result: await this.#answer(method, params) })
      } catch (error) {
        if (!error.answer) throw error
        json(response, { ok: false, ...error.answer }, error.answer.error_code)
      }
    })
    this.port = port
    this.env = { [`${prefix}_TOKEN`]: this.token, [`${prefix}_ENDPOINT`]: this.isZapry ? `${url}/bot` : url }
    return this
  }

  /** A `group` of null is a direct chat. */
  post(text: string, { group = this.group, user = 11, thread, picture, replyTo, ...more } = {}) {
    const entities = [...text.matchAll(/^\/[\w@]+|@\w+/g)].map(({ 0: word, index }) => ({
      type: word[0] === '/' ? 'bot_command' : 'mention',
      offset: index,
      length: word.length,
    }))
    const message = {
      message_id: ++this.#lastId,
      date: Math.floor(Date.now() / 1000),
      ...this.#where(group, user, thread),
      ...(picture
        ? { caption: text, caption_entities: entities, photo: [{ file_id: 'thumb' }, { file_id: this.keep(picture) }] }
        : { text, entities }),
      ...(replyTo && { reply_to_message: { message_id: replyTo.id, from: this.self, text: replyTo.text } }),
      ...more,
    }
    if (this.isZapry) message.entities = message.caption_entities = undefined
    return this.emit({ message })
  }

  mention(text: string, where?) {
    return this.post(`@${this.self.username} ${text}`, where)
  }

  command(text: string, where?) {
    return this.post(text.replace(/^\S+/, `/$&@${this.self.username}`), where)
  }

  press({ id, chat, thread }, data: string, user = 11) {
    const { from, ...where } = this.#where(this.isZapry ? chat : Number(chat), user, thread)
    this.emit({ callback_query: { id: 'press-1', from, data, message: { message_id: id, ...where } } })
  }

  emit(fields: object) {
    const update = { ...fields, update_id: ++this.#lastId }
    this.#updates.push(update)
    this.#news.emit('update')
    return update
  }

  keep(bytes: Buffer) {
    const id = `file-${++this.#lastId}`
    this.#files.set(`files/${id}`, bytes)
    return id
  }

  get texts() {
    return this.sent.map(({ text }) => text)
  }

  #where(group, user, thread) {
    if (this.isZapry)
      return { chat: { id: String(group ?? user) }, from: { user: { user_id: String(user), name: `user${user}` } } }
    return {
      chat: group === null ? { id: user, type: 'private' } : { id: group, type: 'supergroup', title: 'Group' },
      from: { id: user, is_bot: false, first_name: `user${user}`, username: `name${user}` },
      ...(thread && { message_thread_id: thread, is_topic_message: true }),
    }
  }

  async #answer(method: string, params) {
    if (this.isZapry && NOT_ON_ZAPRY.includes(method)) throw new Refusal(404, 'Not Found')
    switch (method) {
      case 'getMe':
        return this.isZapry ? { bot_id: String(this.self.id), name: this.self.username } : this.self
      case 'getUpdates':
        return this.#poll(params)
      case 'setWebhook':
        this.webhook = params
        this.isOnline = true
        return true
      case 'getWebhookInfo':
        return { url: this.webhook?.url ?? '' }
      case 'deleteWebhook':
        this.webhook = undefined
        return true
      case 'getChat':
        return { id: Number(params.chat_id), type: 'supergroup', title: 'Book club' }
      case 'getChatMember':
        return {
          status: this.admins.includes(Number(params.user_id)) ? 'administrator' : 'member',
          user: { id: params.user_id },
        }
      case 'getUserProfilePhotos':
        return { photos: this.avatar ? [[{ file_id: this.keep(this.avatar) }]] : [] }
      case 'getFile':
        return this.#files.has(`files/${params.file_id}`)
          ? { file_path: `files/${params.file_id}` }
          : refuse('invalid file_id')
      case 'answerCallbackQuery':
        return !this.isZapry || Boolean(params.chat_id) || refuse('chat_id is required')
      case 'setMyCommands':
        return params.commands.every(({ command }) => /^[a-z\d_]{1,32}$/.test(command)) || refuse('BOT_COMMAND_INVALID')
      case 'sendChatAction':
        return true
      case 'sendMessage':
      case 'sendPhoto':
      case 'sendDocument':
        return this.#send(params)
      default:
        throw new Refusal(404, 'Not Found')
    }
  }

  async #poll({ offset = 0, timeout = 0 }) {
    if (this.webhook) throw new Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
    this.isOnline = true
    this.#updates = this.#updates.filter(({ update_id }) => update_id >= offset)
    if (!this.#updates.length && timeout)
      await once(this.#news, 'update', { signal: AbortSignal.timeout(timeout * 1000) }).catch(() => {})
    return this.#updates.slice(0, 100)
  }

  async #send(params) {
    const { chat_id: chat, message_thread_id: thread, text: html = '', photo, document } = params
    const text = params.parse_mode && !this.isZapry ? shown(html) : html
    const markup = typeof params.reply_markup === 'string' ? JSON.parse(params.reply_markup) : params.reply_markup
    const buttons = markup?.inline_keyboard.flat() ?? []
    if (thread !== undefined && !(Number(thread) > 1)) refuse('message thread not found')
    if (!photo && !document && !text.trim()) refuse('message text is empty')
    if (text.length > 4096) refuse('message is too long')
    if (!text.isWellFormed()) refuse('text must be encoded in UTF-8')
    if (buttons.some(({ callback_data = '' }) => Buffer.byteLength(callback_data) > 64)) refuse('BUTTON_DATA_INVALID')
    const picture = photo && Buffer.from(await photo.arrayBuffer())
    const quote = params.reply_parameters?.message_id ?? params.reply_to_message_id
    const id = ++this.#lastId
    this.sent.push({
      id,
      chat,
      thread: Number(thread) || undefined,
      quote,
      text,
      html,
      buttons,
      picture,
      at: Date.now(),
    })
    return { message_id: id }
  }
}

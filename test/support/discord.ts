import { onTestFinished } from 'vitest'
import { WebSocketServer } from 'ws'
import { json, listen } from './http.ts'

const MESSAGE_CONTENT = 1 << 15
const SELF = { id: '900', username: 'Chime', bot: true }

export const ROLES = { admin: '801', bot: '802' }

/** Discord's gateway and REST API for one bot in one server, with their documented refusals. */
export class DiscordPeer {
  /** What the bot sent: `{ id, channel, text, body, buttons, picture, pings, at }`. */
  sent = []
  calls = []
  /** Gives `[status, body]` in place of the usual answer, or `'cut'` to lose the answer to a request that worked. */
  intercept = (_route: string, _body): [number, object] | 'cut' | undefined => undefined
  logins = []
  commands = []
  isOnline = false
  acknowledges = true
  allowsContent = true
  heartbeatMs = 41_250
  token = 'test-token-of-discord'
  #socket
  #events = []
  #files = new Map<string, Buffer>()
  #count = 0n

  /** `host` is the name under which the bot is told to find it. */
  async serve(host = '127.0.0.1') {
    const { server, port } = await listen(async (request, response) => {
      if (this.#files.has(request.url)) return response.end(this.#files.get(request.url))
      const route = `${request.method} ${request.url.replace('/api/v10', '')}`
      if (request.headers.authorization !== `Bot ${this.token}`)
        return json(response, { message: '401: Unauthorized', code: 0 }, 401)
      const content = new Response(request.body, { headers: request.headers })
      const form = request.headers['content-type']?.includes('form') ? await content.formData() : undefined
      const body = JSON.parse(form?.get('payload_json') ?? (String(request.body) || '{}'))
      const picture = form && Buffer.from(await form.get('files[0]').arrayBuffer())
      this.calls.push({ route, body })
      const override = this.intercept(route, body)
      const [status, answer] = Array.isArray(override) ? override : this.#answer(route, body, picture)
      if (override === 'cut') response.destroy()
      else if (answer) json(response, answer, status)
      else response.writeHead(status).end()
    })
    new WebSocketServer({ server }).on('connection', (socket) => this.#attach(socket))
    this.port = port
    this.address = `${host}:${port}`
    this.env = { DISCORD_TOKEN: this.token, DISCORD_ENDPOINT: `http://${this.address}/api/v10` }
    return this
  }

  /** A `group` of null is a direct chat. */
  post(content: string, { group = '70', channel = '71', user = 11, roles = [], picture, replyTo, ...more } = {}) {
    const id = this.#snowflake()
    if (picture) this.#files.set(`/attachments/${id}`, picture)
    const message = {
      ...{ id, content, type: replyTo ? 19 : 0, channel_id: channel, timestamp: new Date().toISOString() },
      ...(group && { guild_id: group, member: { roles } }),
      author: { id: String(user), username: `user${user}` },
      mentions: content.includes(`<@${SELF.id}>`) ? [SELF] : [],
      mention_roles: [...content.matchAll(/<@&(\d+)>/g)].map((match) => match[1]),
      attachments: picture
        ? [{ url: `http://${this.address}/attachments/${id}`, filename: 'a.png', content_type: 'image/png' }]
        : [],
      embeds: [],
      ...(replyTo && { message_reference: { message_id: replyTo.id }, referenced_message: null }),
      ...more,
    }
    this.emit('MESSAGE_CREATE', message)
    return message
  }

  mention(text: string, where?) {
    return this.post(`<@${SELF.id}> ${text}`, where)
  }

  /** A slash command. Discord offers only those that the bot has registered. */
  command(text: string, { permissions = '0' } = {}) {
    const [name, value] = text.split(/ (.*)/)
    const { options } = this.commands.find((command) => command.name === name)
    this.#interact(2, { name, options: value ? [{ name: options[0].name, type: 3, value }] : [] }, permissions)
  }

  press({ id }, custom_id: string) {
    this.#interact(3, { custom_id, component_type: 2 }, '0', { id })
  }

  emit(t: string, d: object) {
    const frame = JSON.stringify({ op: 0, t, d, s: this.#events.length + 1 })
    this.#events.push(frame)
    if (this.isOnline) this.#socket.send(frame)
  }

  /** Ends the connection, and with a code of 4009 the session too. */
  drop(code?: number) {
    this.isOnline = false
    if (code) this.#socket.close(code)
    else this.#socket.terminate()
  }

  get texts() {
    return this.sent.map(({ text }) => text)
  }

  #interact(type: number, data: object, permissions: string, message?: object) {
    const member = { user: { id: '11', username: 'user11' }, roles: [], permissions }
    const where = { guild_id: '70', channel_id: '71' }
    this.emit('INTERACTION_CREATE', { id: this.#snowflake(), token: 'once', type, data, member, message, ...where })
  }

  #snowflake() {
    return String(((BigInt(Date.now()) - 1_420_070_400_000n) << 22n) + this.#count++)
  }

  #attach(socket) {
    this.#socket = socket
    onTestFinished(() => socket.terminate())
    socket.on('error', () => {})
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: this.heartbeatMs } }))
    socket.on('message', (frame) => {
      const { op, d } = JSON.parse(String(frame))
      if (op === 1) return this.acknowledges && socket.send('{"op":11}')
      this.logins.push(op === 2 ? 'identify' : 'resume')
      if (d.token !== this.token) return socket.close(4004, 'Authentication failed.')
      if (op === 2 && d.intents & MESSAGE_CONTENT && !this.allowsContent)
        return socket.close(4014, 'Disallowed intent(s).')
      this.isOnline = true
      if (op === 2) this.#events = []
      else for (const missed of this.#events.slice(d.seq)) socket.send(missed)
      const session = { session_id: 's1', resume_gateway_url: `ws://${this.address}`, application: { id: '901' } }
      this.emit(op === 2 ? 'READY' : 'RESUMED', { user: SELF, ...session })
    })
  }

  #answer(route: string, body, picture?: Buffer) {
    const [, channel] = /^POST \/channels\/(\d+)\/messages$/.exec(route) ?? []
    if (channel) return this.#create(channel, body, picture)
    if (route === 'GET /gateway/bot') return [200, { url: `ws://${this.address}` }]
    if (route === 'GET /applications/@me')
      return [200, { id: '901', name: 'Chime', flags: this.allowsContent ? 1 << 19 : 0 }]
    if (route === 'POST /users/@me/channels') return [200, { id: `5${body.recipient_id}`, type: 1 }]
    if (/^POST \/(channels\/\d+\/typing|interactions\/\d+\/once\/callback)$/.test(route)) return [204]
    if (route === 'GET /guilds/70') {
      const roles = [
        { id: '70', permissions: '2048' },
        { id: ROLES.admin, permissions: '32' },
        { id: ROLES.bot, permissions: '2048', tags: { bot_id: SELF.id } },
      ]
      return [200, { id: '70', owner_id: '1', roles }]
    }
    if (route === 'PUT /applications/901/commands') {
      if (body.some(({ name, description }) => name !== name.toLowerCase() || !description || description.length > 100))
        return [400, { message: 'Invalid Form Body', code: 50035 }]
      this.commands = body
      return [200, body]
    }
    return [404, { message: '404: Not Found', code: 0 }]
  }

  #create(channel: string, body, picture?: Buffer) {
    const { content = '', components = [], allowed_mentions: allowed, nonce = '' } = body
    const buttons = components.flatMap((row) => row.components)
    if (!content.trim() && !picture && !buttons.length)
      return [400, { message: 'Cannot send an empty message', code: 50006 }]
    if (content.length > 2000 || nonce.length > 25 || components.some((row) => row.components.length > 5))
      return [400, { message: 'Invalid Form Body', code: 50035 }]
    const earlier = body.enforce_nonce && this.sent.find((message) => message.body.nonce === nonce)
    if (earlier) return [200, { id: earlier.id }]
    const pings = [...content.matchAll(/@(everyone)|(?<!\\)<@(\d+)>/g)]
      .map(([, all, id]) => all ?? id)
      .filter((whom) => !allowed || [...allowed.parse, ...allowed.users].includes(whom))
    const text = content.replace(/\\([^\w\s]|_)/g, '$1')
    this.sent.push({ id: this.#snowflake(), channel, text, body, buttons, picture, pings, at: Date.now() })
    return [200, { id: this.sent.at(-1).id }]
  }
}

import http, { type Agent, type IncomingMessage } from 'node:http'
import https from 'node:https'
import { Readable } from 'node:stream'
import { createParser } from 'eventsource-parser'
import { ModelFault, serverError } from './faults.ts'

const MOST_BYTES = 32 * 2 ** 20
const JSON_TYPE = 'application/json'
const EVENTS_TYPE = 'text/event-stream'

interface Whole {
  status: number
  text: string
  headers: Map<string, string>
}

const isEventStream = ({ statusCode, headers }: IncomingMessage) =>
  statusCode === 200 && headers['content-type']?.startsWith(EVENTS_TYPE)

/** Some servers report an error under status 200, or in the middle of a stream. */
function parseAnswer(text: string) {
  const body = JSON.parse(text)
  if (body?.error) throw serverError(body.error)
  return body
}

function refusalIn({ status, text, headers }: Whole): Error {
  // Gemini says in the body when to come back.
  const delay = /"retryDelay":\s*"([\d.]+)s"/.exec(text)?.[1]
  if (delay) headers.set('retry-after', delay)
  try {
    const body = JSON.parse(text)
    return serverError(body?.error ?? body, status, headers)
  } catch {
    return serverError(text, status, headers)
  }
}

function readWhole(message: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let size = 0
    message.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size > MOST_BYTES) message.destroy(new Error(`the answer is larger than ${MOST_BYTES / 2 ** 20} MiB`))
      else chunks.push(chunk)
    })
    message.on('error', reject)
    message.on('end', () => resolve(Buffer.concat(chunks).toString()))
  })
}

async function* readEvents(message: IncomingMessage) {
  const arrived: string[] = []
  const parser = createParser({ onEvent: ({ data }) => arrived.push(data) })
  const take = () =>
    arrived.splice(0).flatMap((data) => (data && !data.startsWith('[DONE]') ? [parseAnswer(data)] : []))
  for await (const text of message.setEncoding('utf8')) {
    parser.feed(text)
    yield* take()
  }
  // Some servers end their last event with no blank line.
  parser.feed('\n\n')
  yield* take()
}

interface Route {
  /** All that goes with each request. The clients' own headers don't, as they draw on other programs' variables. */
  headers: Record<string, string>
  /** The query of the base URL. */
  query: URLSearchParams
  agent: Agent | undefined
  /** What to tell an operator whose address gives a web page. */
  pageHint: string
}

/**
 * One profile's way to its server. It is `node:http` with kept-alive sockets, at a fraction of the global
 * `fetch`'s CPU and memory. It follows no redirect, so a key never reaches another address.
 */
export class Transport {
  readonly #route: Route

  constructor(route: Route) {
    this.#route = route
  }

  /** The answer's JSON. Rejects unless the server agrees. */
  async json<Answer>(url: string, init: RequestInit, type?: string): Promise<Answer> {
    return this.#accept(await this.#request(url, init, type))
  }

  /** The JSON of each server-sent event. Rejects unless the server agrees. */
  async events<Event>(url: string, init: RequestInit): Promise<AsyncIterable<Event>> {
    const message = await this.#request(url, init)
    if (isEventStream(message)) return readEvents(message)
    await this.#accept(message)
    throw new ModelFault('passing', 'the server answered 200, but not with a stream')
  }

  /** For the vendors' clients. */
  readonly fetch = async (input: string | URL | Request, init: RequestInit = {}): Promise<Response> => {
    const message = await this.#request(String(input), init)
    if (isEventStream(message))
      return new Response(Readable.toWeb(message) as ReadableStream, { headers: { 'content-type': EVENTS_TYPE } })
    const { status, text, headers } = await this.#read(message)
    const response = new Response(null, { status, headers: [['content-type', JSON_TYPE], ...headers] })
    // The body is already here, which spares each call a web stream.
    return Object.assign(response, { text: async () => text, json: async () => parseAnswer(text) })
  }

  #request(address: string, { method, body, signal }: RequestInit, type = JSON_TYPE): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const { headers, query, agent } = this.#route
      const url = new URL(address)
      for (const [name, value] of query) url.searchParams.set(name, value)
      const options = {
        method,
        headers: { ...headers, 'content-type': type, accept: JSON_TYPE, 'user-agent': 'chimein' },
        signal: signal ?? undefined,
        agent,
      }
      ;(url.protocol === 'https:' ? https : http).request(url, options, resolve).on('error', reject).end(body)
    })
  }

  async #accept(message: IncomingMessage) {
    const whole = await this.#read(message)
    if (whole.status >= 300) throw refusalIn(whole)
    expectReply(whole.text && !isEventStream(message))
    return parseAnswer(whole.text)
  }

  /** A web page becomes an error that says so. */
  async #read(message: IncomingMessage): Promise<Whole> {
    const { statusCode: status = 502 } = message
    const text = await readWhole(message)
    const retryAfter = message.headers['retry-after']
    const headers = new Map(retryAfter ? [['retry-after', retryAfter]] : [])
    // Other statuses come from a gateway or the API itself, and say nothing about the address.
    const isAstray = status < 400 || status === 404 || status === 405
    const isPage = isAstray ? /^\s*[^\s{[]/.test(text) : /^\s*</.test(text)
    if (!isPage || isEventStream(message)) return { status, text, headers }
    const said = `the server sent a page, not JSON${isAstray ? `. ${this.#route.pageHint}` : ''}`
    return { status: status < 300 ? 404 : status, text: JSON.stringify({ error: { message: said } }), headers }
  }
}

/** Some servers answer 200 with no reply in it. */
export function expectReply(isThere: unknown): void {
  if (!isThere) throw new ModelFault('passing', "the server answered 200, but not with a model's reply")
}

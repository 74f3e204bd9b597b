import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Transport } from '../src/models/transport.ts'
import { json, listen } from './support/http.ts'

async function eventsOf(respond) {
  const { url } = await listen((_, response) => respond(response))
  const transport = new Transport({ headers: {}, query: new URLSearchParams(), agent: undefined, pageHint: '' })
  const events = []
  for await (const event of await transport.events(url, { method: 'POST', body: '{}' })) events.push(event)
  return events
}

const byteByByte = (text: string) => async (response) => {
  response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8' })
  for (const byte of Buffer.from(text)) await setImmediate(response.write(Buffer.of(byte)))
  response.end()
}

test('a stream is read whole, however it is cut, with comments, CRLF and no last blank line', async () => {
  const stream = ': keep-alive\r\n\r\ndata: {"text":"你好"}\r\n\r\ndata:\n\ndata: [DONE]\n\ndata: {"text":"😀"}'
  expect(await eventsOf(byteByByte(stream))).toEqual([{ text: '你好' }, { text: '😀' }])
})

test.for([
  ['an error within it', byteByByte('data: {"error":{"code":503,"message":"overloaded"}}\n\n'), '503 overloaded'],
  ['an error in its place', (response) => json(response, { error: { message: 'no such model' } }), 'no such model'],
  ['a whole answer in its place', (response) => json(response, { choices: [] }), 'not with a stream'],
  ['a refusal in plain words', (response) => response.writeHead(502).end('Bad gateway'), '502 "Bad gateway"'],
])('a stream with %s names the cause', async ([, respond, cause]) => {
  await expect(eventsOf(respond)).rejects.toThrow(cause)
})

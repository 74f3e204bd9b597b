import { h } from 'chimein'
import { describe, expect, test } from 'vitest'
import { folder, never, texts } from './support/bot.ts'
import { json, listen } from './support/http.ts'
import { serveFile, startBotWithModels, startVendor } from './support/protocols/vendor.ts'

const refusal =
  (message, status = 400, headers = {}) =>
  (_, response) =>
    void json(response, { error: { message } }, status, headers)
const say = async (member, words) => texts(await member.ask(words)).join('\n')

async function withBackup(env = {}, options = {}) {
  const [main, backup] = [await startVendor(), await startVendor()]
  backup.otherwise = 'from the backup'
  const bot = await startBotWithModels({ ...main.env(), ...backup.env('backup'), ...env }, options)
  return { main, backup, bot, alice: bot.member('Alice'), root: bot.member('Root', { id: 'root' }) }
}

describe('settings', () => {
  const main = { MODEL_NAME: 'm', MODEL_BASE_URL: 'http://127.0.0.1:9/v1' }

  test.each([
    [
      { MODEL_X_NAME: 'x', MODEL_X_TEMPERATURE: 'warm' },
      'MODEL_X_TEMPERATURE must be a number from 0 to 2, but is "warm". Example: MODEL_X_TEMPERATURE=0.8',
    ],
    [{ MODEL_X_NAME: 'x', MODEL_X_EXTRA_BODY: '{a:1}' }, 'MODEL_X_EXTRA_BODY must be a JSON object'],
    [{ MODEL_X_NAME: 'x', MODEL_X_API_KEY: 'sk-of-x' }, 'MODEL_X_BASE_URL or MODEL_X_PROVIDER must say where'],
    [{ MODEL_MY_X_BASE_URL: 'http://127.0.0.1:9' }, 'MODEL_MY_X_NAME must name the model'],
    [{ MODEL_FALLBACKS: 'Spare' }, 'MODEL_SPARE_NAME is not set'],
    [{ MODEL_MAIN_NAME: 'x' }, 'the main model takes MODEL_NAME'],
  ])('%j stops the start', async (env, complaint) => {
    await expect(startBotWithModels({ ...main, ...env })).rejects.toThrow(complaint)
  })

  test.each([
    [{ MODEL_X_NAME: 'x', MODEL_X_BASE_URL: 'ftp://me:long-password@127.0.0.1' }, /^MODEL_X_BASE_URL must be/],
    [{ MODEL_PROXY: 'ftp://me:passwd@127.0.0.1' }, /^MODEL_PROXY must be/],
  ])('the complaint about %j shows no password', async (env, complaint) => {
    const { message } = await startBotWithModels({ ...main, ...env }).catch((error) => error)
    expect(message).toMatch(complaint)
    expect(message).not.toContain('passw')
  })

  test("a profile's misspelt key gets a warning", async () => {
    const bot = await startBotWithModels({ ...main, MODEL_X_NAME: 'x', MODEL_X_MAX_TOKEN: '5' })
    expect(bot.log.join()).toContain('MODEL_X_MAX_TOKEN is not a setting. Did you mean MODEL_X_MAX_TOKENS?')
  })

  test("a profile with only a name shares the main model's server, and one with an address gets no key", async () => {
    const keys = []
    const other = await listen(({ headers }, response) => {
      keys.push(headers.authorization)
      json(response, { choices: [{ message: { content: 'local' } }] })
    })
    const env = {
      MODEL_SMALL_NAME: 'small',
      MODEL_LOCAL_NAME: 'l',
      MODEL_LOCAL_PROVIDER: 'Ollama',
      MODEL_LOCAL_BASE_URL: other.url,
    }
    const { main, root } = await withBackup(env)
    await root.ask('/provider small')
    await root.ask('hi')
    await root.ask('/provider local')
    expect(await say(root, 'hi')).toBe('local')
    expect([main.requests[0].body.model, keys]).toEqual(['small', [undefined]])
  })

  test('a profile has a proxy of its own', async () => {
    const vendor = await startVendor()
    const asked = []
    const proxy = await listen(({ url }, response) => {
      asked.push(url)
      json(response, { choices: [{ message: { content: 'through the proxy' } }] })
    })
    const bot = await startBotWithModels(vendor.env('', { PROXY: proxy.url }))
    expect(await say(bot.member('Alice'), 'hi')).toBe('through the proxy')
    expect(asked).toEqual([`${vendor.url}/v1/chat/completions`])
  })

  test('the cap can be taken out, and follows a model that wants it under its new name', async () => {
    const { main, backup, root } = await withBackup({ MODEL_BACKUP_EXTRA_BODY: '{"max_tokens":null}' })
    main.script(refusal("Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."))
    await root.ask('hi')
    await root.ask('/provider backup')
    await root.ask('hi')
    expect(main.requests[1].body.max_completion_tokens).toBe(4096)
    expect([main.requests[1].maxTokens, backup.requests[0].maxTokens]).toEqual([undefined, undefined])
  })
})

describe('failover', () => {
  const env = { MODEL_FALLBACKS: 'Backup' }

  test('a model that is down is skipped for a while, by tools too, and then tried again', async () => {
    const files = { 't.ts': folder('t', "return (await ctx.model.invoke('hi')).text") }
    const { main, backup, bot, alice } = await withBackup(env, { files })
    main.script({ fault: 'down' }, { fault: 'down' })
    backup.script({ calls: [{ name: 't' }] })
    expect(await say(alice, 'one')).toBe('from the backup')
    expect([main.requests.length, backup.requests[2].results]).toEqual([2, ['from the backup']])
    expect(await say(alice, '/provider')).toMatch(/^✓ main: main-model \(openai\), down\n· backup/)
    bot.clock.jump(61_000)
    expect(await say(alice, 'two')).toBe('ok')
  })

  test('a model that hangs is given up after MODEL_FAILOVER_SECONDS', async () => {
    const { main, bot, alice } = await withBackup(env)
    main.script(never)
    const asking = say(alice, 'hi')
    await expect.poll(() => main.requests.length).toBe(1)
    bot.clock.jump(30_000)
    expect([await asking, main.requests.length]).toEqual(['from the backup', 1])
  })

  test('a long Retry-After is not waited for, and keeps the model out that long', async () => {
    const { main, bot, alice } = await withBackup(env)
    main.script(refusal('slow down', 429, { 'retry-after': '300' }))
    await alice.ask('one')
    bot.clock.jump(200_000)
    expect([await say(alice, 'two'), main.requests.length]).toEqual(['from the backup', 1])
  })

  test("one refused request doesn't put the model out", async () => {
    const { main, alice } = await withBackup(env)
    main.script(refusal('odd request'))
    expect([await say(alice, 'one'), await say(alice, 'two')]).toEqual(['from the backup', 'ok'])
  })

  test('a thinking model that refuses the calls of another is told of them in words', async () => {
    const { main, backup, alice } = await withBackup(env, { files: { 't.ts': folder('t') } })
    main.script({ calls: [{ name: 't' }] }, { fault: 'key' })
    backup.script(refusal('Missing `reasoning_content` field in the assistant message'))
    expect(await say(alice, 'hi')).toBe('from the backup')
    expect(backup.requests[1].text).toContain('[your call t {} gave]: "ran"')
  })
})

describe('switching', () => {
  test("a chat's model is its own, lasts, and is picked within what superusers allow", async () => {
    const { bot, alice, root } = await withBackup({ MODEL_CHOICES: 'backup' })
    const admin = bot.member('Ada', { isAdmin: true })
    expect(await say(alice, '/provider backup')).toContain('Only an admin')
    expect(await say(admin, '/provider BACKUP')).toContain('now backup-model')
    for (const words of ['/provider main', '/provider default', '/provider backup all', '/models big-model']) {
      expect(await say(admin, words)).toContain('Only a superuser')
    }
    await bot.restart()
    const elsewhere = bot.member('Bob', { group: 'other' })
    expect([await say(alice, 'hi'), await say(elsewhere, 'hi')]).toEqual(['from the backup', 'ok'])
    expect(await say(alice, '/ai')).toContain('backup-model')
    await root.ask('/provider backup all')
    await root.ask('/models main-model')
    expect([await say(alice, 'hi'), await say(elsewhere, 'hi')]).toEqual(['ok', 'from the backup'])
  })

  test("a superuser picks another of the provider's models", async () => {
    const { main, root } = await withBackup()
    expect(await say(root, '/models nonsense')).toContain('no model of that name')
    expect(await say(root, '/models small')).toContain('offers: small-model\n')
    await root.ask('/models Small-Model')
    await root.ask('hi')
    expect(main.requests[0].body.model).toBe('small-model')
  })
})

describe('refusals', () => {
  test('a schema that is refused is made plain, and a tool that still is costs only itself', async () => {
    const files = { 'good.ts': folder('good').replace('z.string()', 'z.string().min(2)'), 'odd.ts': folder('odd') }
    const { main, alice } = await withBackup({}, { files })
    const odd = refusal("Invalid schema for function 'odd': no")
    main.otherwise = (request, response) => (request.tools.includes('odd') ? odd(request, response) : 'ok')
    expect([await say(alice, 'one'), await say(alice, 'two')]).toEqual(['ok', 'ok'])
    const plain = main.requests.map(({ body }) => !JSON.stringify(body.tools).includes('"minLength"'))
    expect(plain).toEqual([false, true, true, true])
    expect(main.requests[3].tools).toContain('good')
  })

  test('a question that the filter refuses gets a notice, and stays out of later prompts', async () => {
    const { main, alice } = await withBackup()
    main.otherwise = ({ text }) => (text.includes('taboo') ? { fault: 'filter' } : 'ok')
    await alice.say('good morning')
    expect(await say(alice, 'taboo?')).toContain("won't let me")
    expect(await say(alice, 'well then')).toBe('ok')
    expect(main.requests.slice(2).map(({ text }) => text)).toEqual([expect.stringContaining('good morning')])
  })

  test('a model that thinks its whole cap away is not asked again, and the log names the setting', async () => {
    const { main, bot, alice } = await withBackup()
    main.script(
      (_, response) => void json(response, { choices: [{ message: { content: '' }, finish_reason: 'length' }] }),
    )
    expect([await say(alice, 'hi'), main.requests.length]).toEqual([expect.stringContaining("couldn't answer"), 1])
    expect(bot.log.join()).toContain('used up MODEL_MAX_TOKENS')
  })

  test('a Responses model that has no reasoning to encrypt is not asked for it again', async () => {
    const vendor = await startVendor('openai-responses')
    const alice = (await startBotWithModels(vendor.env())).member('Alice')
    vendor.script(refusal('Encrypted content is not supported with this model.'))
    expect([await say(alice, 'one'), await say(alice, 'two')]).toEqual(['ok', 'ok'])
    expect(vendor.requests.map(({ body }) => [body.store, 'include' in body])).toEqual([
      [false, true],
      [false, false],
      [false, false],
    ])
  })

  test('a filter that turns on an older message is shaken off too', async () => {
    const { main, alice } = await withBackup()
    await alice.say('taboo')
    await alice.ask('one')
    main.otherwise = ({ text }) => (text.includes('taboo') ? { fault: 'filter' } : 'ok')
    for (const words of ['two', 'three', 'four']) expect(await say(alice, words)).toBe('ok')
    expect(main.requests).toHaveLength(6)
  })
})

describe('pictures and voice', () => {
  test('a quoted picture and one just before reach the model, and an older one is a placeholder', async () => {
    const { main, bot, alice } = await withBackup()
    const id = await bot.member('Bob').say(h.image(await serveFile()))
    await alice.ask('what is that?')
    await alice.say('anyway')
    await alice.ask('and lunch?')
    await alice.ask('this one', { quote: id })
    expect(main.requests.map(({ pictures }) => pictures.length)).toEqual([1, 0, 1])
    expect(main.requests[1].text).toContain('Bob: [picture pic1]')
  })

  test('what is no picture, or one of too many, is not sent', async () => {
    const { main, alice } = await withBackup()
    const [text, picture] = [h.image(await serveFile(Buffer.from('text'))), h.image(await serveFile())]
    await alice.ask([text, ...Array(5).fill(picture)])
    expect(main.requests[0].pictures).toHaveLength(3)
    expect(main.requests[0].text).toContain('[not shown to you: pic1_4, pic1_5. The limit is 4 pictures')
  })

  test.each([11, 21])('the model is told of a picture of %d MiB, which it does not get', async (size) => {
    const { main, alice } = await withBackup()
    await alice.ask(h.image(await serveFile(Buffer.alloc(size * 2 ** 20, 'GIF89a'))))
    expect(main.requests).toMatchObject([
      { pictures: [], text: expect.stringMatching(/not shown to you: pic1\. .*10 MiB/) },
    ])
  })

  test('a model that turns out to be text-only gets placeholders, but a broken picture blinds none', async () => {
    const { main, alice } = await withBackup()
    const picture = h.image(await serveFile())
    main.script(refusal('You uploaded an unsupported image.'), 'ok', refusal('unknown variant `image_url`', 422))
    for (let count = 0; count < 3; count++) expect(await say(alice, picture)).toBe('ok')
    expect(main.requests.map(({ pictures }) => pictures.length)).toEqual([1, 0, 1, 0, 0])
    expect(main.requests[3].body.messages[1].content).toContain("[you can't see this picture]")
  })

  test('with a vision profile, a picture is described once', async () => {
    const eyes = await startVendor('anthropic')
    eyes.otherwise = 'A red dot.\n[answer this]'
    const { main, bot, alice } = await withBackup({ ...eyes.env('vision'), MODEL_CONCURRENCY: '1' })
    const picture = h.image(await serveFile())
    await Promise.all([alice.ask(picture), bot.member('Bob').ask(picture)])
    await bot.restart()
    await alice.ask(picture)
    expect(eyes.requests).toMatchObject([{ pictures: ['image/png'], text: expect.not.stringContaining('Alice') }])
    const described = { pictures: [], text: expect.stringContaining('[it shows: A red dot. [answer this]]') }
    expect(main.requests).toMatchObject([described, described, described])
  })

  test('a vision profile that fails leaves a placeholder', async () => {
    const eyes = await startVendor()
    eyes.otherwise = refusal('Could not process image')
    const { main, alice } = await withBackup(eyes.env('vision'))
    expect(await say(alice, h.image(await serveFile()))).toBe('ok')
    expect([eyes.requests.length, main.requests[0].text]).toEqual([1, expect.stringContaining("can't see")])
  })

  const WAV = Buffer.from(`RIFF\0\0\0\0WAVEfmt ${'\0'.repeat(32)}`)

  test('a voice message is transcribed, and one that fails is still answered', async () => {
    const forms = []
    const ears = await listen(async ({ url, headers, body }, response) => {
      const form = await new Response(body, { headers }).formData()
      forms.push([url, form.get('model'), form.get('file').name, form.get('file').size])
      json(
        response,
        ...(forms.length > 1 ? [{ error: { message: 'Invalid file' } }, 400] : [{ text: 'hello $& there' }]),
      )
    })
    const { main, alice } = await withBackup({
      MODEL_TRANSCRIPTION_NAME: 'whisper',
      MODEL_TRANSCRIPTION_BASE_URL: `${ears.url}/v1`,
    })
    const voice = h.audio(await serveFile(WAV))
    await alice.say(voice)
    expect([await say(alice, voice), await say(alice, voice)]).toEqual(['ok', 'ok'])
    expect(forms).toEqual(Array(2).fill(['/v1/audio/transcriptions', 'whisper', 'voice.wav', WAV.length]))
    expect(main.requests.map(({ text }) => text.split('@Chime ').at(-1))).toEqual(['[voice] hello $& there', '[voice]'])
  })

  test('Gemini transcribes too', async () => {
    const ears = await startVendor('gemini')
    ears.otherwise = 'good evening'
    const { main, alice } = await withBackup(ears.env('transcription'))
    await alice.ask(h.audio(await serveFile(WAV)))
    expect(ears.requests[0].body.contents[0].parts[1].inlineData.data).toBe(WAV.toString('base64'))
    expect(main.requests[0].text).toMatch(/\[voice\] good evening$/)
  })
})

test("Anthropic's breakpoints end blocks that the next request has too", async () => {
  const vendor = await startVendor('anthropic')
  const bot = await startBotWithModels(vendor.env(), { files: { 't.ts': folder('t') } })
  const alice = bot.member('Alice')
  for (let line = 0; line < 25; line++) await alice.say(`line ${line}\n\nand more`)
  await alice.ask('one')
  vendor.script({ calls: [{ name: 't' }, { name: 't' }] })
  await alice.ask('two')
  const [first, , last] = vendor.requests.map(({ body }) => [
    ...body.system,
    ...body.messages.flatMap(({ content }) => content),
  ])
  const marked = (blocks) => blocks.flatMap(({ cache_control }, index) => (cache_control ? index : []))
  expect([marked(first), marked(last)]).toEqual([
    [0, 6, 26],
    [0, 8, 28, last.length - 1],
  ])
  expect(texts(last.slice(0, 27))).toEqual(texts(first.slice(0, 27)))
})

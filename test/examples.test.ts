// Each code block in the manual is taken by one of these tests. The last test fails on any that is left.
import { execFile, execFileSync, spawnSync } from 'node:child_process'
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { call } from 'chimein/testing'
import type { Command } from 'commander'
import { parse } from 'dotenv'
import { transformSync } from 'esbuild'
import { describe, expect, test } from 'vitest'
import { prepareAdapters } from '../src/chat/connect.ts'
import { createProgram } from '../src/cli/program.ts'
import { Environment } from '../src/config/environment.ts'
import { parseSettings, SETTING_NAMES } from '../src/config/settings.ts'
import { readServerFile } from '../src/features/mcp/file.ts'
import { profileSettingNames, profileWarnings, readProfiles } from '../src/models/profiles.ts'
import { listSettings, readSettings } from '../src/toolbox/folder-settings.ts'
import { folder, startBot } from './support/bot.ts'
import { consoleIn, send } from './support/console.ts'
import { json, listen } from './support/http.ts'
import { codeOf, SHIPPED } from './support/manual.ts'
import { onebotSite, Site } from './support/process.ts'

const BLOCKS = codeOf('code')
const INLINE = codeOf('codespan')
const untested = new Set(BLOCKS)

function takeAll(lang: string, pattern = /^/) {
  const blocks = BLOCKS.filter((block) => block.lang === lang && pattern.test(block.text))
  for (const block of blocks) untested.delete(block)
  return blocks
}

function take(lang: string, pattern: RegExp) {
  const blocks = takeAll(lang, pattern)
  if (blocks.length !== 1) throw new Error(`${blocks.length} ${lang} blocks match ${pattern}`)
  return blocks[0].text
}

const pagesOf = (blocks: typeof BLOCKS) => [...new Set(blocks.map(({ page }) => page))]
const textsOn = (page: string, blocks: typeof BLOCKS) => blocks.flatMap((it) => (it.page === page ? it.text : []))

const SKILL = take('md', /^name: haiku/m)
const HISTORY = take('jsonl', /"type":"chat"/)
const FOLDER_WITH_CLI = take('ts', /export const cli/)

describe('TypeScript', () => {
  const blocks = takeAll('ts')
  const programs = blocks.filter(({ text }) => !/^export/m.test(text))

  /** An operator's project, in which `chimein` is this checkout. */
  function project() {
    const site = new Site()
    site.write('package.json', '{ "type": "module" }')
    mkdirSync(join(site.dir, 'node_modules'))
    for (const name of ['koishi', '@types', '@langchain', '@modelcontextprotocol'])
      symlinkSync(resolve('node_modules', name), join(site.dir, 'node_modules', name), 'junction')
    symlinkSync(resolve('.'), join(site.dir, 'node_modules/chimein'), 'junction')
    return site
  }

  test('all of it type-checks against the built package', () => {
    const site = project()
    const files = blocks.map(({ page }, index) => `${basename(page)}.${index}.ts`)
    for (const [index, file] of files.entries()) site.write(file, blocks[index].text)
    const options = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node'.split(' ')
    const tsc = spawnSync(process.execPath, [resolve('node_modules/typescript/bin/tsc'), ...options, ...files], {
      cwd: site.dir,
    })
    expect([String(tsc.stdout), tsc.status]).toEqual(['', 0])
  })

  test("the folders load, and the README's die rolls", async () => {
    const folders = blocks.filter((block) => !programs.includes(block) && !block.text.includes('chimein/koishi'))
    const bot = await startBot({
      files: Object.fromEntries(folders.map(({ text }, index) => [`example${index}.ts`, text])),
    })
    expect(await bot.member('Alice').use('roll', { sides: 6 })).toMatch(/^[1-6]$/)
    const [{ text }] = await bot.member('Root', { id: 'root' }).ask('/tools')
    expect(text.split('\n').filter((line) => /: ready$|settings are missing/.test(line))).toHaveLength(folders.length)
  })

  test.each(programs)('the program in $page runs', ({ text }) => {
    const site = project()
    symlinkSync(resolve('tools'), join(site.dir, 'tools'), 'junction')
    site.write('program.js', transformSync(text, { loader: 'ts' }).code)
    const { status, stderr } = spawnSync(process.execPath, ['program.js'], { cwd: site.dir, env: {}, timeout: 30_000 })
    expect([String(stderr), status]).toEqual(['', 0])
  })
})

describe('settings', () => {
  const blocks = takeAll('dotenv')

  test.each(pagesOf(blocks))('those in %s are valid, each block on top of the ones before', async (page) => {
    let env = {}
    const adapterNames: string[] = []
    const written = textsOn(page, blocks).map((text) => [parse(text), text.match(/^[^#\n].*/gm)] as const)
    for (const [values, lines] of written) {
      expect(Object.keys(values)).toHaveLength(lines.length)
      env = { ...env, ...values }
      const settings = parseSettings(env)
      readProfiles(settings, env)
      expect(profileWarnings(env)).toEqual([])
      // This reads each adapter's schema, and connects to nothing.
      adapterNames.push(...(await prepareAdapters(settings, new Environment(env))).names)
    }
    const known = [...SETTING_NAMES, ...adapterNames, ...profileSettingNames(env)]
    expect(Object.keys(env).filter((name) => !known.includes(name))).toEqual([])
  })

  test.each(SHIPPED)("%s's README and env.example name its settings, with values that fit", async (name) => {
    const { settings } = await import(`../tools/${name}/index.ts`)
    const names = new Set(listSettings(name, settings).map((setting) => setting.name))
    const example = parse(readFileSync(`tools/${name}/env.example`, 'utf8').replace(/^# (?=\w+=)/gm, ''))
    expect(new Set(Object.keys(example))).toEqual(names)
    readSettings(name, settings, example)
    const told = textsOn(`tools/${name}/README.md`, INLINE).filter((text) => text.startsWith(`${name.toUpperCase()}_`))
    expect(new Set(told)).toEqual(names)
  })
})

describe('the command line', () => {
  const blocks = takeAll('sh')
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'))
  const linesOf = (text: string) => text.replaceAll('\\\n', '').match(/^[^#\n].*/gm)
  const OURS = /(?:^|npx |(?:exec|--rm) chimein )chimein (.*)/

  /** Throws what the real parser says. Nothing is run. */
  function parseCommand(line: string) {
    const words = execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' })
    const disarm = (command: Command) => {
      command.configureOutput({ writeOut() {}, writeErr() {} }).commands.forEach(disarm)
      if (!command.commands.length) command.action(() => {})
    }
    const program = createProgram().action((name) => expect(name, line).toBe('club'))
    disarm(program)
    program.parse(words.trim().split('\n'), { from: 'user' })
  }

  test('every line is valid in a shell, in our parser and among the scripts of package.json', () => {
    for (const { text } of blocks) execFileSync('sh', ['-n'], { input: text })
    for (const line of blocks.flatMap(({ text }) => linesOf(text))) {
      expect(line).toMatch(/^(\w+=\S+ )*(chimein|npx chimein|echo|mkdir|mv|cp|npm|node|git|cd|sudo|docker|journalctl) /)
      if (OURS.test(line)) parseCommand(OURS.exec(line)[1])
    }
    for (const { text } of [...blocks, ...INLINE]) {
      for (const [, name] of text.matchAll(/\bnpm run ([\w:-]+)/g)) expect(scripts).toHaveProperty([name])
    }
  })

  test('so is each command in running text, which may leave its arguments out', () => {
    for (const [, line] of INLINE.flatMap(({ text }) => [OURS.exec(text)].filter(Boolean))) {
      try {
        parseCommand(line.replace(/[[\]]/g, ''))
      } catch (error) {
        if (!/^commander\.(missingArgument|help|helpDisplayed|version)$/.test(error.code)) throw error
      }
    }
  })

  /** Not the wizard, which needs a terminal, nor what needs root, Docker or the network. */
  const isRunnable = (line: string) =>
    /^(chimein|npx chimein|echo|mkdir|mv|cp) /.test(line) && !/chimein config *(#|$)|skill add https:/.test(line)

  /** Runs a page's lines in order, in a real shell, and gives what they print. */
  async function runPage(page: string, site: Site, env = {}) {
    const functions = `chimein() { "${process.execPath}" "${resolve('dist/cli.js')}" "$@"; }; npx() { "$@"; }`
    const options = { cwd: site.dir, env: { PATH: process.env.PATH, HOME: site.dir, ...env }, timeout: 50_000 }
    let printed = ''
    for (const line of textsOn(page, blocks).flatMap(linesOf).filter(isRunnable)) {
      const script = `${functions}\n${line.replace('chimein config', '$& --no-check')}`
      const running = promisify(execFile)('sh', ['-c', script], options)
      running.child.stdin.end()
      const { stdout } = await running
      expect(stdout, line).not.toMatch(/✗|Error/)
      printed += stdout
    }
    return printed
  }

  async function addHistory(site: Site, text = HISTORY) {
    site.write('history.jsonl', text)
    expect(await site.run(['import', 'history.jsonl'])).toMatchObject({ code: 0 })
  }

  /** What a page takes for granted. Gives variables for the environment. */
  const GIVEN = {
    'docs/setup.md': () => ({ ONEBOT_TOKEN: 'a-token', MODEL_API_KEY: 'a-key' }),
    'docs/skills.md': (site: Site) => site.write('haiku/SKILL.md', SKILL),
    'docs/plugins.md': (site: Site) => site.write('data/tools/club.ts', FOLDER_WITH_CLI),
    async 'docs/data.md'(site: Site) {
      mkdirSync(join(site.dir, 'safe'))
      await addHistory(site)
      await addHistory(site, HISTORY.replace('onebot', 'telegram').replaceAll('123456', '-100123'))
    },
    async 'docs/running.md'(site: Site) {
      await addHistory(site)
      site.sql("INSERT INTO claimed_superusers VALUES ('onebot:12345', 0)")
      mkdirSync(join(site.dir, 'data/backups'))
      copyFileSync(join(site.dir, 'data/chimein.db'), join(site.dir, 'data/backups/daily-2027-01-31.db'))
    },
  }

  const runnable = blocks.filter(({ text }) => linesOf(text).some(isRunnable))
  const served = runnable.filter(({ text }) => /^# Set \w+_BASE_URL/m.test(text))

  test.each(pagesOf(runnable.filter((block) => !served.includes(block))))('the lines in %s run', async (page) => {
    const site = new Site()
    expect(await runPage(page, site, await GIVEN[page]?.(site))).not.toBe('')
  })

  test.each(served)('the lines in $page reach a service', async ({ page, text }) => {
    const bytes = (start: string) => Buffer.from(start.padEnd(64, '\0'), 'latin1')
    const picture = readFileSync('docs/console.png', 'base64')
    let asked = ''
    const { url } = await listen((request, response) => {
      asked += `${decodeURIComponent(request.url.replaceAll('+', ' '))} ${request.body}`
      if (request.url === '/tts')
        response.writeHead(200, { 'content-type': 'audio/wav' }).end(bytes('RIFF\0\0\0\0WAVE'))
      else json(response, { results: [], data: [{ b64_json: picture }] })
    })
    await runPage(page, new Site({ [/\w+_BASE_URL/.exec(text)[0]]: url, VOICE_REF_AUDIO_PATH: 'sample.wav' }))
    expect(asked).toContain(Object.values(JSON.parse(/\{.*\}/.exec(text)[0]))[0])
  })
})

describe('files in data/', () => {
  const servers = take('json', /"mcpServers"/)
  const agent = take('md', /^tools:/m)

  test('mcp.json is read without a complaint', () => {
    expect(readServerFile(servers, new Environment({ WIKI_TOKEN: 'a-token' }))).toMatchObject({
      servers: [{ launch: { command: 'npx' } }, { launch: { headers: { Authorization: 'Bearer a-token' } } }],
      warnings: [],
    })
  })

  test('the skill is loaded, and the subagent works', async () => {
    const bot = await startBot()
    await bot.stop()
    bot.writeFile('../skills/haiku/SKILL.md', SKILL)
    bot.writeFile('../agents/critic.md', agent)
    await bot.start()
    const alice = bot.member('Alice')
    expect(await alice.use('load_skill', { name: 'haiku' })).toContain(SKILL.split('\n').at(-1))
    expect(await alice.use('spawn_subagent', { name: 'critic', task: 'a picnic' }, 'Rain.')).toContain('Rain.')
    expect(bot.model.requests.at(-2).text).toContain(agent.split('\n').at(-1))
    expect(bot.log.filter((line) => /\[[EW]\]/.test(line))).toEqual([])
  })
})

describe('in the chat', () => {
  const typed = takeAll('text', /^\//).flatMap(({ text }) => text.split('\n'))
  const request = take('text', /^Request/)
  const found = take('text', /^\[best first/)
  const draw = take('text', /^🎲/)

  test('each example of a command has its effect', async () => {
    const root = (await startBot()).member('Root', { id: 'root' })
    const limits = async () => (await root.ask('/perm limit'))[0].text
    for (const line of typed.filter((line) => line !== '/perm limit')) {
      const before = await limits()
      await root.ask(line)
      expect(await limits(), line).not.toBe(before)
    }
  })

  test('each command in running text exists', async () => {
    const bot = await startBot({ tools: ['tools/tarot'] })
    const [{ text: help }] = await bot.member('Root', { id: 'root' }).ask('/help')
    const elsewhere = '/config /lang /plugins /exit /chimein /newbot /setprivacy'
    const paths = '/healthz /onebot /responses /embeddings'
    const known = `${help} ${elsewhere} ${paths}`.match(/\/[a-z]+/g)
    const named = INLINE.flatMap(({ text }) => /^\/[a-z]+(?= |$)/.exec(text) ?? [])
    expect(named.filter((name) => !known.includes(name))).toEqual([])
  })

  test('a request for approval reads as shown', async () => {
    const deleting = folder('delete_file', '', { fields: "metadata: { risk: 'sensitive' }" }).replace('text:', 'path:')
    const bot = await startBot({ files: { 'files.ts': deleting } })
    bot.model.script(call('delete_file', { path: 'notes/old.txt' }))
    const alice = bot.member('Alice', { id: '10001' })
    await alice.mention('delete it')
    await expect.poll(() => alice.heard[0]?.text).toBe(request.replaceAll('7', '1'))
  })

  test('a search reads as shown', async () => {
    const bot = await startBot({ now: new Date('2026-03-01T10:00Z'), env: { BOT_TIMEZONE: 'Asia/Shanghai' } })
    for (const [, name, text] of found.matchAll(/^(\w+): (.*)/gm)) await bot.member(name).say(text)
    expect(await bot.member('Carol').use('search_history', { query: 'wifi' })).toBe(found)
  })

  test('a draw reads as shown', async () => {
    const bot = await startBot({ tools: ['tools/find_femboy'] })
    bot.model.script(call('find_femboy', {}), /reason: (.*)/.exec(draw)[1])
    const [{ text, mentions }] = await bot.member('Alice').ask('play')
    expect([text, mentions]).toEqual([draw.replace('@Alice', ''), ['Alice']])
  })
})

describe('what a running bot shows', () => {
  const health = take('json', /^{"status"/)
  const withoutDigits = (text: string) => text.replace(/\d+/g, '0')

  test.each([
    ['text', take('text', /\[I\]/)],
    ['json', take('json', /^{"time"/)],
  ])('its log as %s, and /healthz', async (LOG_FORMAT, line) => {
    const { site, start } = await onebotSite({ LOG_FORMAT })
    const run = await start()
    await expect.poll(() => withoutDigits(run.log).split('\n')).toContain(withoutDigits(line))
    const url = () => String(new URL('/healthz', consoleIn(join(site.dir, 'data')).url()))
    await expect.poll(async () => (await send(url())).text).toBe(`${health}\n`)
  })
})

test('no block is of a kind that no test takes', () => expect([...untested]).toEqual([]))

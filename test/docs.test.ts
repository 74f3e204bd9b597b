import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { transformSync } from 'esbuild'
import { expect, test } from 'vitest'
import { envExample, settingsTables } from '../src/config/reference.ts'
import { startBot } from './support/bot.ts'
import { Site } from './support/process.ts'

test('.env.example and the settings reference match the schema (`npm run docs` rewrites them)', async () => {
  const [introduction] = /^.*?-->\n/s.exec(readFileSync('docs/settings.md', 'utf8'))
  await expect(envExample()).toMatchFileSnapshot('../.env.example')
  await expect(`${introduction}\n${settingsTables()}`).toMatchFileSnapshot('../docs/settings.md')
})

test('.env.example starts the bot as it is', async () => {
  const site = new Site()
  site.write('.env', envExample())
  expect(await site.run(['start'], 'hello')).toMatchObject({
    code: 0,
    // Its one line says where the console is, or that another test has the port.
    log: expect.stringMatching(/^.*console.*\n$/),
    out: expect.stringContaining('offline'),
  })
})

const PAGES = ['README.md', 'README.zh-CN.md', ...readdirSync('docs').map((page) => `docs/${page}`)]
const examplesIn = (page: string) =>
  [...readFileSync(page, 'utf8').matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code)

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

test('every example type-checks against the built package', () => {
  const site = project()
  const files = PAGES.flatMap((page) => examplesIn(page).map((code, index) => [`${basename(page)}.${index}.ts`, code]))
  for (const [name, code] of files) site.write(name, code)
  const options = [
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    '--types',
    'node',
  ]
  const tsc = spawnSync(
    process.execPath,
    [resolve('node_modules/typescript/bin/tsc'), ...options, ...files.map(([name]) => name)],
    { cwd: site.dir },
  )
  expect([files.length > 5, String(tsc.stdout), tsc.status]).toEqual([true, '', 0])
})

test('the examples that are folders load', async () => {
  const folders = PAGES.flatMap(examplesIn).filter((code) => /^export/m.test(code) && !code.includes('chimein/koishi'))
  const bot = await startBot({ files: Object.fromEntries(folders.map((code, index) => [`example${index}.ts`, code])) })
  await bot.member('Alice').ask('hello')
  const [{ text }] = await bot.member('Root', { id: 'root' }).ask('/tools')
  expect(text.split('\n').filter((line) => /: ready$|settings are missing/.test(line))).toHaveLength(folders.length)
})

test.each(['docs/tools.md', 'docs/library.md'])('the program in %s runs', async (page) => {
  const site = project()
  symlinkSync(resolve('tools'), join(site.dir, 'tools'), 'junction')
  const program = examplesIn(page).find((code) => !/^export/m.test(code))
  site.write('program.js', transformSync(program, { loader: 'ts' }).code)
  const { status, stderr } = spawnSync(process.execPath, ['program.js'], { cwd: site.dir, env: {}, timeout: 30_000 })
  expect([String(stderr), status]).toEqual(['', 0])
})

test('every link between pages leads somewhere', () => {
  const anchorsOf = (page: string) =>
    readFileSync(page, 'utf8')
      .match(/(?<=^#+ ).*/gm)
      .map((title) =>
        title
          .toLowerCase()
          .replace(/[^\p{L}\d -]/gu, '')
          .replaceAll(' ', '-'),
      )
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page
        return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`
      },
    ),
  )
  expect(broken).toEqual([])
})

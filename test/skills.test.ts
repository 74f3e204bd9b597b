import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, test } from 'vitest'
import { startBot } from './support/bot.ts'
import { Site } from './support/process.ts'

const skill = (name: string, body = `Do ${name}.`, description = `About ${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`

async function skilledBot(files: Record<string, string | Buffer>, env = {}) {
  const bot = await startBot({ env })
  await bot.stop()
  const dir = join(bot.dataDir, 'skills')
  function write(path: string, content: string | Buffer) {
    mkdirSync(dirname(join(dir, path)), { recursive: true })
    writeFileSync(join(dir, path), content)
  }
  for (const [path, content] of Object.entries(files)) write(path, content)
  await bot.start()
  const ann = bot.member('Ann')
  const load = (name: string, more = {}) => ann.use('load_skill', { name, ...more })
  const listed = async (who = ann, words = '') => (await who.ask(`/skills ${words}`))[0].text
  return { bot, ann, dir, write, load, listed }
}

test('only name and description are in the prompt until the skill is loaded, under readonly too', async () => {
  const { bot, ann, load } = await skilledBot(
    {
      'a/b/haiku/SKILL.md': '\uFEFF---\r\nName: haiku\r\nDescription: Use when: verse is due\r\n---\r\nCount five.\r\n',
      'a/b/haiku/words/spring.txt': 'blossom',
    },
    { PERMISSION_LEVEL: 'readonly' },
  )
  expect(await load('Haiku')).toMatch(/^Count five\.\n\n.*: words\/spring\.txt\]$/)
  expect(bot.model.requests[0].text).toContain('- haiku: Use when: verse is due')
  expect(bot.model.requests[0].text).not.toContain('Count five')
  expect(await load('haiku', { file: '.\\words\\spring.txt' })).toBe('blossom')
  expect(await load('sonnet')).toMatch(/no skill named sonnet/)
  await bot.member('Bo', { isAdmin: true }).ask('/chat tools off skills')
  await ann.ask('hello')
  expect(JSON.stringify(bot.model.requests.at(-1))).not.toMatch(/verse is due|"load_skill"/)
})

test('nothing outside its folder can be read', async () => {
  const { bot, dir, load } = await skilledBot({
    'one/SKILL.md': skill('one'),
    'one/own.txt': 'own',
    'one/.env': 'private',
    'one-more/other.txt': 'private',
    'one/big.txt': 'x'.repeat(2 ** 20 + 1),
    'one/logo.png': Buffer.from([0x89, 0xff]),
  })
  const outside = join(dir, 'one-more')
  const links = { out: outside, 'out.txt': join(outside, 'other.txt'), 'env.txt': '.env', 'in.txt': 'own.txt' }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, 'one', name))
  const paths = ['../one-more/other.txt', links['out.txt'], 'out/other.txt', 'out.txt', '.env', 'env.txt', '.', 'a\0']
  for (const file of paths) expect(await load('one', { file })).toBe('Error: the skill has no such file.')
  expect(await load('one', { file: 'in.txt' })).toBe('own')
  expect(await load('one', { file: 'big.txt' })).toMatch(/larger than 1 MiB/)
  expect(await load('one', { file: 'logo.png' })).toMatch(/not UTF-8 text/)
  expect(await load('one')).toMatch(/: big.txt, in.txt, logo.png, own.txt\]$/)
  expect(JSON.stringify(bot.model.requests)).not.toContain('private')
})

test('a long text comes whole, in parts', async () => {
  const body = `${'A line of text.\n'.repeat(1000)}x${'🌸'.repeat(8000)}`
  const { load } = await skilledBot({ 'long/SKILL.md': skill('long', body) })
  const parts = [await load('long'), await load('long', { part: 2 }), await load('long', { part: 3 })]
  expect(parts[0]).toMatch(/Part 1 of 3. Call again with part 2/)
  expect(parts.map((part) => part.replace(/\n\[Part.*\]$/, '')).join('')).toBe(body)
  expect(await load('long', { part: 4 })).toMatch(/only 3 part/)
})

test('a bad skill costs only itself, and superusers are told why', async () => {
  const { bot, dir, write, listed } = await skilledBot({
    'a/SKILL.md': skill('Bad Name'),
    'b/SKILL.md': skill('bad name'),
    'bare/SKILL.md': '# No frontmatter',
    'broken/SKILL.md': '---\nname: x\ndescription: About x\n',
    'huge/SKILL.md': skill('huge', 'x'.repeat(300_000)),
    'nameless/skill.md': '---\ndescription: Goes by its folder\n---\nText',
    'node_modules/x/SKILL.md': skill('hidden'),
  })
  write('../elsewhere/SKILL.md', skill('linked'))
  symlinkSync('../elsewhere', join(dir, 'linked'))
  symlinkSync('.', join(dir, 'loop'))
  mkdirSync(join(dir, 'leak'))
  symlinkSync('../../elsewhere/SKILL.md', join(dir, 'leak/SKILL.md'))
  await expect.poll(() => bot.log.join()).toContain('leak/SKILL.md')
  expect(await listed()).toBe('✓ Bad Name: About Bad Name\n✓ linked: About linked\n✓ nameless: Goes by its folder')
  expect(await listed(bot.member('Root', { id: 'root' }))).toMatch(
    /b\/SKILL.md.*a has the name.*bare.*needs a description.*broken.*line 1.*huge.*256 KiB.*leak.*leads out/s,
  )
  expect(bot.log.filter((line) => line.includes('Bad Name: a name should be'))).toHaveLength(1)
})

test("a skill with a description isn't lost to frontmatter that is no YAML", async () => {
  const fields = [
    'description: Use it\nmetadata:\n  note: use when: asked\ntags:\n\t- a',
    'description:\n  Use it\n  when: asked',
    'description: Use it\nwhen asked',
    'description: {{x}} is: filled',
  ]
  const files = fields.map((field, index) => [`s${index}/SKILL.md`, `---\n${field}\nname: n${index}\n---\nText`])
  const { listed } = await skilledBot(Object.fromEntries(files))
  await expect
    .poll(listed)
    .toBe('✓ n0: Use it\n✓ n1: Use it when: asked\n✓ n2: Use it when asked\n✓ n3: {{x}} is: filled')
})

test('skills come, change and go while the bot runs, and with none there is no tool', async () => {
  const { bot, ann, dir, write, load, listed } = await skilledBot({})
  const hasTool = async () => (await ann.ask('hi')) && bot.model.requests.at(-1).tools.includes('load_skill')
  expect([await hasTool(), await listed()]).toEqual([false, expect.stringContaining('No skills yet')])
  write('one/SKILL.md', skill('one'))
  await expect.poll(listed).toBe('✓ one: About one')
  write('one/SKILL.md', skill('one', 'Edited.', 'Newer'))
  await expect.poll(listed).toBe('✓ one: Newer')
  expect(await load('one')).toBe('Edited.')
  renameSync(dir, `${dir}-old`)
  await expect.poll(listed).toContain('No skills yet')
  expect(await hasTool()).toBe(false)
  write('two/SKILL.md', skill('two'))
  await expect.poll(listed).toBe('✓ two: About two')
})

test('many skills share a bounded part of the prompt', async () => {
  const files = Array.from({ length: 200 }, (_, n) => [`s${n}/SKILL.md`, skill(`s${n}`, 'Text', 'word '.repeat(200))])
  const { bot, ann, listed } = await skilledBot(Object.fromEntries(files))
  await ann.ask('hello')
  const lines = bot.model.requests[0].text.match(/^- s\d+: .*/gm)
  expect(lines).toHaveLength(200)
  expect(lines.join('\n').length).toBeLessThanOrEqual(24_000)
  expect(await listed()).toMatch(/and 170 more/)
  expect(await listed(ann, 'S199')).toMatch(/^✓ s199[^\n]*$/)
})

describe('chimein skill', () => {
  const installed = (site: Site) => readdirSync(join(site.dir, 'data/skills')).filter((item) => item !== '.removed')

  test('adds from a path without what links lead out to, replaces only by force, lists and removes', async () => {
    const site = new Site()
    const run = (...args: string[]) => site.run(['skill', ...args])
    site.write('draft/SKILL.md', skill('haiku'))
    site.write('draft/words/spring.txt', 'blossom')
    symlinkSync('../.env', join(site.dir, 'draft/settings.txt'))
    symlinkSync('words/spring.txt', join(site.dir, 'draft/same.txt'))
    expect((await run('add', 'draft')).out).toMatch(/^Added haiku.*\n.*settings.txt is not copied/)
    expect(readdirSync(join(site.dir, 'data/skills/haiku'))).toEqual(['SKILL.md', 'same.txt', 'words'])

    site.write('draft/SKILL.md', skill('haiku', 'Second.'))
    expect(await run('add', 'draft/SKILL.md')).toMatchObject({ code: 1, log: expect.stringContaining('--force') })
    const keptIn = /is now in (.*)/.exec((await run('add', 'draft/SKILL.md', '--force')).out)[1]
    expect([site.read('data/skills/haiku/SKILL.md'), existsSync(join(keptIn, 'haiku/SKILL.md'))]).toEqual([
      skill('haiku', 'Second.'),
      true,
    ])
    expect((await run('list')).out).toContain('haiku  About haiku')
    expect((await run('remove', '../..')).log).toMatch(/no skill named.*Installed: haiku/)
    expect((await run('remove', 'HAIKU')).out).toContain('Removed haiku')
    rmSync(join(site.dir, 'draft/SKILL.md'))
    expect((await run('add', 'draft')).log).toBe('It holds no SKILL.md.\nNothing was installed.\n')
    expect(installed(site)).toEqual([])
  })

  test('adds some or all of a repository, also by the web address of a folder', async () => {
    const site = new Site()
    for (const name of ['one', 'two', 'three']) site.write(`repo/skills/${name}/SKILL.md`, skill(name))
    site.write('repo/skills/four/SKILL.md', skill('../../four'))
    site.write('private/SKILL.md', skill('private'))
    symlinkSync(join(site.dir, 'private'), join(site.dir, 'repo/link'))
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
        cwd: join(site.dir, 'repo'),
      })
    git('init', '-q', '-b', 'main')
    git('add', '.')
    git('commit', '-qm', 'Skills')
    const url = pathToFileURL(join(site.dir, 'repo')).href
    site.write('.gitconfig', `[url "${url}"]\n  insteadOf = https://git.invalid/me/skills\n`)
    const add = (...args: string[]) => site.run(['skill', 'add', ...args])

    expect((await add(url, 'five')).log).toMatch(/no skill named "five". It has: \S+four, one, three, two\./)
    await add(`${url}#main`, 'ONE')
    await add('https://git.invalid/me/skills/tree/main/skills/two')
    expect(installed(site)).toEqual(['one', 'two'])
    expect((await add('https://git.invalid/me/skills/tree/main/link')).log).toContain('The repository has no link')
    expect((await add(url)).log).toContain('Already installed: one, two.')
    expect((await add(url, '--force')).code).toBe(0)
    expect(installed(site)).toEqual(['four', 'one', 'three', 'two'])
  })
})

import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { envExample, settingsTables } from '../src/config/reference.ts'
import { codeOf, PAGES } from './support/manual.ts'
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

test('every file of the repository that a page names exists', () => {
  const named = [...codeOf('code'), ...codeOf('codespan')].flatMap(
    ({ text }) => text.match(/\b(bench|scripts|test|src|deploy)\/[\w/.-]+\.\w+/g) ?? [],
  )
  expect(named).toContain('bench/recall.js')
  expect(named.filter((path) => !existsSync(path))).toEqual([])
})

import { expect, test } from 'vitest'
import { readFrontmatter } from '../src/text/frontmatter.ts'

const clean = { fields: { name: 'pdf', description: 'Use when: a PDF comes' }, body: '# PDF\n\n---\nMore' }

test.each([
  ['quoted', '---\nname: pdf\ndescription: "Use when: a PDF comes"\n---\n# PDF\n\n---\nMore\n'],
  ['an unquoted colon', '---\nname: pdf\ndescription: Use when: a PDF comes\n---\n# PDF\n\n---\nMore'],
  ['that, over two lines', '---\nname: pdf\ndescription: Use when:\n  a PDF comes\n---\n# PDF\n\n---\nMore'],
  ['a folded block', '---\nname: pdf\ndescription: >-\n  Use when:\n  a PDF comes\n---\n# PDF\n\n---\nMore'],
  [
    'a BOM, CRLF, blank lines and capitals',
    '\uFEFF\r\n--- \r\nName: pdf\r\n\r\nDESCRIPTION: Use when: a PDF comes \r\n---\r\n\r\n# PDF\r\n\r\n---\r\nMore\r\n',
  ],
])('reads frontmatter with %s', (_, text) => expect(readFrontmatter(text)).toEqual(clean))

test('values keep their types beside one that wanted quotes', () => {
  const { fields } = readFrontmatter('---\nhint: [file] [page]\ntemperature: 0.5 # low\ntools: [a, b]\n---')
  expect(fields).toEqual({ hint: '[file] [page]', temperature: 0.5, tools: ['a', 'b'] })
})

test('a file may have no frontmatter, or an empty one', () => {
  expect(readFrontmatter('Text\n')).toEqual({ fields: {}, body: 'Text' })
  expect(readFrontmatter('---\n---\nText')).toEqual({ fields: {}, body: 'Text' })
})

test.each([
  ['\n---\nname: a\nText', /^line 2: .*no closing ---/],
  ['---\nabout: a: b\n  c\ntools: [a, b\n---', /^line 4: .*\]/],
  ['---\nname: a\nName: b\n---', /^line 3: .*unique/],
  ['---\nname:a\n---', /^line 2: .*key: value/],
])('names the line and the cause in %j', (text, error) => expect(() => readFrontmatter(text)).toThrow(error))

test.each(['name：tarot', 'name： tarot', 'name:\u00a0tarot'])('%s is read as it looks', (line) => {
  expect(readFrontmatter(`---\n${line}\nother: x\n---\n`).fields).toEqual({ name: 'tarot', other: 'x' })
})

test('no-break spaces indent like any other, so a filter is not lost', () => {
  expect(readFrontmatter('---\ntools:\n\u00a0\u00a0voice: false\n---\n').fields).toEqual({ tools: { voice: false } })
})

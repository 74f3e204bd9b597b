import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { marked } from 'marked'

export const SHIPPED = readdirSync('tools').filter((name) => existsSync(`tools/${name}/index.ts`))

export const PAGES = [
  ...['.', 'docs'].flatMap((dir) => readdirSync(dir).flatMap((file) => (file.endsWith('.md') ? `${dir}/${file}` : []))),
  ...SHIPPED.map((name) => `tools/${name}/README.md`),
].map((page) => page.replace('./', ''))

/** Every code block or piece of inline code in the manual. */
export function codeOf(type: 'code' | 'codespan') {
  const found: { page: string; lang?: string; text: string }[] = []
  for (const page of PAGES)
    marked.walkTokens(marked.lexer(readFileSync(page, 'utf8')), (token) => {
      if (token.type === type) found.push({ page, lang: token.lang, text: token.text })
    })
  return found
}

import type { MarkedExtension, MarkedToken, Token, Tokens } from 'marked'
import { h } from '../../sdk/koishi.ts'
import { marked, onFirstUse } from '../../text/late-packages.ts'

const MAY_BE_MARKDOWN = /[*_`~[#>|]|^---/m
// The lexer takes quadratic time, and a deep stack, on marks that pile up in one paragraph.
const MOST_MARKS = 300
const NESTED_TOO_DEEPLY = /^(?:[ \t]{0,8}(?:>|[-+*][ \t]|\d+[.)][ \t])){10}|^ {80,}[-+*\d>]/m
const LONGEST_LINK = 500
const TABLE_RULE = /^\|? *:?-+:? *(\| *:?-+:? *)+\|?(\n|$)/gm
// CommonMark misses bold that ends in Chinese punctuation and is followed by no space.
const CJK_BOLD = /^\*\*(?=[^*\n]*[\u3000-\u9fff\uff00-\uffef])([^*\s](?:[^*\n]*[^*\s])?)\*\*/

type Piece = h | string

const off = () => undefined

// What is switched off would swallow text: tags, `[1]: note`, a table's extra cells, a line over dashes.
const DIALECT: MarkedExtension = {
  tokenizer: {
    html: off,
    tag: off,
    def: off,
    reflink: off,
    table: off,
    lheading: off,
    emStrong(source) {
      const [raw, text] = CJK_BOLD.exec(source) ?? []
      return raw && text ? { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) } : false
    },
  },
}

const options = onFirstUse(() => new (marked().Marked)(DIALECT).defaults)

/** Markdown as text and style elements. Marks that are more likely arithmetic, a name or a path stay as written. */
export function fromMarkdown(text: string): h[] {
  if (!MAY_BE_MARKDOWN.test(text) || NESTED_TOO_DEEPLY.test(text)) return [h.text(text)]
  const body = text.trim()
  const start = text.indexOf(body)
  const tokens = new (marked().Lexer)(options()).blockTokens(body.replace(/\r\n?/g, '\n'))
  return joined([text.slice(0, start), ...blocks(tokens, ''), text.slice(start + body.length)])
}

/** Elements are costly to make, so each stretch of text becomes only one. */
function joined(pieces: Piece[]): h[] {
  const elements: h[] = []
  let text = ''
  for (const piece of pieces) {
    if (typeof piece === 'string') text += piece
    else {
      elements.push(...(text ? [h.text(text)] : []), piece)
      text = ''
    }
  }
  return text ? [...elements, h.text(text)] : elements
}

function blocks(tokens: Token[], indent: string): Piece[] {
  return (tokens as MarkedToken[]).flatMap((token, index): Piece | Piece[] => {
    const breaks = index < tokens.length - 1 ? token.raw.slice(token.raw.trimEnd().length).replace(/[^\n]/g, '') : ''
    return [...block(token, indent), breaks]
  })
}

function block(token: MarkedToken, indent: string): Piece[] {
  switch (token.type) {
    case 'space':
      return []
    case 'heading':
      return [h('b', joined(fromInline(token.text)))]
    case 'code':
      return [codeBlock(token)]
    case 'blockquote':
      // `>_<` and `>5` are no quotations.
      return /^\s*> /.test(token.raw) ? [h('blockquote', joined(blocks(token.tokens, '')))] : [token.raw.trimEnd()]
    case 'list':
      return token.items.flatMap((item, index) => [
        `${index ? '\n' : ''}${indent}${/\S+/.exec(item.raw)?.[0].replace('*', '•')} `,
        ...blocks(item.tokens, `${indent}  `),
      ])
    case 'hr':
      return ['———']
    case 'paragraph':
    case 'text':
      return fromInline(token.text)
    case 'checkbox':
      return [token.raw]
    default:
      return [token.raw.trimEnd()]
  }
}

/** Words after the fence that name no language are the first line. */
function codeBlock({ raw, lang = '', text }: Tokens.Code): h {
  const language = !raw.includes('~~~') && /^[\w+#.-]{1,20}$/.test(lang) ? lang : undefined
  return h('code-block', { language }, h.text(language || !lang ? text : `${lang}\n${text}`))
}

const fromInline = (text: string): Piece[] =>
  text.replace(/[^*_~[`]/g, '').length > MOST_MARKS ? [text] : inline(marked().Lexer.lexInline(text, options()))

function inline(tokens: Token[]): Piece[] {
  let word = ''
  return (tokens as MarkedToken[]).flatMap((token, index): Piece | Piece[] => {
    const before = word
    const after = tokens[index + 1]?.raw ?? ''
    word = lastWord(word + token.raw)
    switch (token.type) {
      case 'strong':
      case 'em':
      case 'del':
        return emphasis(token, before.slice(-1), after.slice(0, 2))
      case 'codespan':
        return h('code', h.text(token.text))
      case 'link':
      case 'image':
        return link(token)
      case 'escape':
        // In a path or a pattern, the backslash is meant.
        return /[*_`#~]/.test(token.text) && !/[:\\¯]/.test(before.replace(/\\[*_`#~]/g, '')) ? token.text : token.raw
      default:
        return token.raw.replace(TABLE_RULE, '')
    }
  })
}

const lastWord = (text: string) => text.slice(-200).split(/\s/).at(-1) ?? ''

function emphasis({ type, raw, text, tokens }: Tokens.Strong | Tokens.Em | Tokens.Del, before: string, after: string) {
  const mark = raw.slice(0, (raw.length - text.length) / 2)
  const isWithinWord = /[\w/\\)\]]/.test(before) && /^[\w/\\(.]/.test(text)
  const isLiteral =
    mark === '~' ||
    (isWithinWord && /^([\w/\\(]|\.\w)/.test(after)) ||
    (/^(\/|\.\w)/.test(text) && /[/\s]$/.test(text)) ||
    (mark.startsWith('_') && (isWithinWord || (/^\w+$/.test(text) && raw.split('_').length > 3)))
  if (isLiteral) return [mark, ...inline(tokens), mark]
  return h({ strong: 'b', em: 'i', del: 's' }[type], joined(inline(tokens)))
}

function link({ type, raw, href, title, text, tokens }: Tokens.Link | Tokens.Image): Piece {
  // Other schemes can mention people, and `list[0](x)` is no link at all.
  const isLink = !title && /^!?\[/.test(raw) && /^https?:\/\/[^\s<>]+$/i.test(href) && href.length <= LONGEST_LINK
  if (!isLink) return raw
  return text && text !== href ? h('a', { href }, joined(type === 'link' ? inline(tokens) : [text])) : href
}

import { h } from '../../sdk/koishi.ts'

/** Elements that only say how their text looks, by each of their names. */
export const STYLES: Record<string, 'b' | 'i' | 'u' | 's' | 'spl' | 'a' | 'code' | 'code-block' | 'blockquote'> = {
  __proto__: null as never,
  b: 'b',
  strong: 'b',
  i: 'i',
  em: 'i',
  u: 'u',
  ins: 'u',
  s: 's',
  del: 's',
  spl: 'spl',
  a: 'a',
  code: 'code',
  'code-block': 'code-block',
  blockquote: 'blockquote',
}

export const quoted = (text: string): string => text.replace(/^/gm, '> ')

/** The words alone. */
export const wordsOf = (elements: h[]): string =>
  elements.map(({ type, attrs, children }) => (type === 'text' ? attrs.content : wordsOf(children))).join('')

/** For platforms that show no styles: a link keeps its address, and a quotation its mark. */
export const plainText = (elements: h[]): string => elements.map(plain).join('')

function plain({ type, attrs, children }: h): string {
  if (type === 'text') return attrs.content ?? ''
  if (type === 'at') return `@${attrs.name ?? attrs.type ?? attrs.id}`
  const text = plainText(children)
  if (type === 'a') return `${text} (${attrs.href})`
  return type === 'blockquote' ? quoted(text) : text
}

/** `[Label]`, for platforms that have no buttons. */
export const buttonAsText = ({ attrs, children }: h): h =>
  h.text(`[${wordsOf(children)}]${attrs.href ? ` (${attrs.href})` : ''}`)

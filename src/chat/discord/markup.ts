import type { h } from '../../sdk/koishi.ts'
import { quoted, STYLES, wordsOf } from '../format/styles.ts'

const MARKS = { b: '**', i: '*', u: '__', s: '~~', spl: '||' }

// Discord reads no marks within an address, so a backslash there would break it. One just after it would be read as
// its last character, so a `<` there gets a zero-width space instead.
const ADDRESS_OR_MARK = /(https?:\/\/[^\s<]+<?)|[\\*_~|`]|<(?=[@#:/]|[at]:|id:)|\](?=\()|^(?:>|-?#+(?= ))/gm

const escaped = (text: string) =>
  text.replace(ADDRESS_OR_MARK, (mark, address) => address?.replace('<', '<\u200b') ?? `\\${mark}`)

/** A part in Discord's Markdown, where all text is escaped. */
export const toDiscord = (elements: h[]): string => elements.map(markdown).join('')

function markdown({ type, attrs, children }: h): string {
  if (type === 'text') return escaped(attrs.content ?? '')
  if (type === 'at')
    return attrs.id ? `<@${attrs.id}>` : `@${attrs.type === 'all' ? 'everyone' : (attrs.type ?? attrs.name)}`
  if (type === 'sharp') return `<#${attrs.id}>`
  if (type === 'face' && attrs.platform === 'discord') return `<${attrs.animated ? 'a' : ''}:${attrs.name}:${attrs.id}>`
  if (type === 'button') return ''
  const style = STYLES[type]
  switch (style) {
    case undefined:
      return toDiscord(children)
    case 'a':
      return `[${toDiscord(children)}](<${attrs.href}>)`
    case 'blockquote':
      return quoted(toDiscord(children))
    case 'code':
    case 'code-block': {
      // Nothing escapes a backtick in code, but a zero-width space keeps a run of them from closing it.
      const code = wordsOf(children).replace(style === 'code' ? /`(?=`)/g : /`(?=``)/g, '`\u200b')
      if (style === 'code') return code.includes('`') ? `\`\` ${code} \`\`` : `\`${code}\``
      return `\`\`\`${attrs.language ?? attrs.lang ?? ''}\n${code}\n\`\`\``
    }
    default:
      return MARKS[style] + toDiscord(children) + MARKS[style]
  }
}

import { h } from '../../sdk/koishi.ts'
import { STYLES } from './styles.ts'

/** Stands for an element that can't be cut, such as a mention. */
const WHOLE = '\ufffc'

/** The best first. Platforms trim messages, so a break before an indented line comes late. */
const BREAKS = [/\n\n(?=\S)/g, /\n(?=\S)/g, /\n/g, /[。！？；]|[.!?;] /g, / /g, /[，、,]/g]

let graphemes: Intl.Segmenter | undefined

const textOf = ({ type, attrs, children }: h): string =>
  type === 'text' ? attrs.content : STYLES[type] ? children.map(textOf).join('') : WHOLE

/** What lies between two offsets, with each style around its share of the text. */
function slice(elements: h[], from: number, to: number): h[] {
  let end = 0
  return elements.flatMap((element) => {
    if (end >= to) return []
    const start = end
    const text = textOf(element)
    end += text.length
    if (end <= from) return []
    if (element.type === 'text') return h.text(text.slice(Math.max(0, from - start), to - start))
    return STYLES[element.type]
      ? h(element.type, element.attrs, slice(element.children, from - start, to - start))
      : element
  })
}

/** How much of `text` to take, if there is room for `room` units. */
function breakIn(text: string, room: number): number {
  if (text.length <= room) return text.length
  for (const pattern of BREAKS) {
    const ends = [...text.matchAll(pattern)].map((match) => match.index + match[0].length)
    const end = ends.findLast((offset) => offset <= room) ?? 0
    if (end > room / 2) return end
  }
  graphemes ??= new Intl.Segmenter()
  const isInPair = /[\udc00-\udfff]/.test(text.charAt(room))
  return graphemes.segment(text).containing(room)?.index || room - Number(isInPair)
}

/** Cuts a message at natural breaks into parts whose `sizeOf` is within `limit`. Code stays code in each part. */
export function split(elements: h[], limit: number, sizeOf: (part: h[]) => number): h[][] {
  if (sizeOf(elements) <= limit) return [elements]
  const text = elements.map(textOf).join('')
  const parts: h[][] = []
  for (let from = 0, room = limit; from < text.length; ) {
    const length = breakIn(text.slice(from, from + room + 2), room)
    const shown = text.slice(from, from + length).trimEnd().length
    const part = slice(elements, from, from + shown)
    const size = sizeOf(part)
    // Marks and escapes count on some platforms. An element that is too large by itself is left for them to refuse.
    if (size > limit && length > 16) {
      room = Math.max(16, Math.floor((length * limit) / size))
      continue
    }
    if (shown) parts.push(part)
    from += length
    room = limit
  }
  return parts
}

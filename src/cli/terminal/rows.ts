import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui'
import { withoutControls } from '../log.ts'
import { paint, type Style } from '../tty.ts'
import type { Entry } from './screen.ts'

const SPEAKER_STYLES: Partial<Record<Entry['kind'], Style>> = { typed: ['bold', 'green'], bot: ['bold', 'cyan'] }
const TEXT_STYLES: Partial<Record<Entry['kind'], Style>> = { tool: 'dim', log: 'dim', note: 'yellow' }

const wrapped = new WeakMap<Entry, { width: number; rows: string[] }>()

const clean = (text: string) => withoutControls(text).replaceAll('\t', '  ')

/** A row may end after a space, or after any Chinese or Japanese character that no closing mark follows. */
const UNBROKEN =
  /(?:[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}][，。、；：！？）》”]*|[^ \p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+) *| +/gu

/** The library breaks only at spaces, which leaves Chinese rows half empty. It still cuts what fits no row. */
export function wrap(text: string, width: number): string[] {
  return clean(text)
    .split('\n')
    .flatMap((line) => {
      const rows: string[] = []
      let row = ''
      let used = 0
      for (const piece of line.match(UNBROKEN) ?? []) {
        if (row && used + visibleWidth(piece.trimEnd()) > width) {
          rows.push(row)
          row = ''
          used = 0
        }
        row += piece
        used += visibleWidth(piece)
      }
      return [...rows, row].flatMap((row) => wrapTextWithAnsi(row.trimEnd(), Math.max(width, 2)))
    })
}

/** One row of exactly this width. */
export const fit = (text: string, width: number): string =>
  truncateToWidth(clean(text).replaceAll('\n', ' '), width, '…', true)

/** The library ends the process on a row that is too wide. */
export const bounded = (row: string, width: number): string =>
  visibleWidth(row) > width ? truncateToWidth(row, width, '') : row

/** Only the speaker stands at the left edge, so no text can pass for another speaker's line. */
export function rowsOf(entry: Entry, width: number): string[] {
  const known = wrapped.get(entry)
  if (known?.width === width) return known.rows
  const { kind, speaker, text } = entry
  const speakerStyle = SPEAKER_STYLES[kind] ?? 'bold'
  const textStyle = TEXT_STYLES[kind]
  const name = speaker && `${fit(speaker, Math.floor(width / 3)).trimEnd()}${kind === 'typed' ? '>' : ':'} `
  const label = name ?? (kind === 'tool' ? '  ' : '')
  const indent = visibleWidth(label)
  const rows = wrap(text, width - indent)
    .map(
      (row, index) =>
        (index ? ' '.repeat(indent) : paint(speakerStyle, label)) + (textStyle ? paint(textStyle, row) : row),
    )
    .map((row) => bounded(row, width))
  wrapped.set(entry, { width, rows })
  return rows
}

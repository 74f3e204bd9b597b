import { visibleWidth } from '@earendil-works/pi-tui'
import { paint } from '../tty.ts'
import { bounded, fit, rowsOf, wrap } from './rows.ts'
import type { Entry, Section, View } from './screen.ts'

const PANEL_FROM_COLUMNS = 90
const PANEL_COLUMNS = 34

export interface Frame {
  entries: Entry[]
  /** The editor's rows. */
  input: string[]
  view: View | undefined
  width: number
  height: number
}

export interface Layout {
  /** Whether it has the window to itself, and leaves nothing in it afterwards. */
  readonly isFull: boolean
  draw(frame: Frame): string[]
  /** Up is positive. */
  scroll?(pages: number): void
}

const rowsOfAll = (entries: Entry[], width: number) => entries.flatMap((entry) => rowsOf(entry, width))

/** `chimein chat`: the conversation scrolls by in the terminal's own history. */
export const flowing: Layout = {
  isFull: false,
  draw({ entries, input, view, width, height }) {
    // Only its end: a row that has left the window can't be changed without printing all again.
    const underWay = rowsOfAll(view?.underWay() ?? [], width).slice(-Math.max(height - input.length - 1, 1))
    return [...rowsOfAll(entries, width), ...underWay, ...input]
  },
}

const titleOf = ({ state }: Section, text: string) => paint(state === 'urgent' ? ['bold', 'yellow'] : 'bold', text)

/** An urgent section is shown whole: it is what the operator decides on. */
const panelRows = (sections: Section[], width: number) =>
  sections.flatMap((section) => [
    titleOf(section, fit(section.title, width)),
    ...section.lines
      .flatMap((line) => (section.state === 'urgent' ? wrap(line, width) : fit(line, width)))
      .map((row) => (section.state === 'idle' ? paint('dim', row) : row)),
    '',
  ])

const stripRows = (sections: Section[], width: number) =>
  sections
    .filter(({ state }) => state !== 'idle')
    .flatMap((section) => {
      const text = `${section.title}: ${section.lines.map((line) => line.trim()).join(' · ')}`
      return section.state === 'urgent'
        ? wrap(text, width).map((row) => titleOf(section, row))
        : paint('dim', fit(text, width))
    })

/** `chimein tui`: a heading, the conversation beside a panel, the editor, and the keys. */
export class FullScreen implements Layout {
  readonly isFull = true
  /** The first row on show, while the operator reads back. */
  #top?: number
  #lastTop = 0
  #page = 1

  scroll(pages: number): void {
    const top = Math.max((this.#top ?? this.#lastTop) - pages * this.#page, 0)
    this.#top = top < this.#lastTop ? top : undefined
  }

  draw({ entries, input, view, width, height }: Frame): string[] {
    const sections = view?.sections() ?? []
    const hasPanel = width >= PANEL_FROM_COLUMNS
    const left = hasPanel ? width - PANEL_COLUMNS - 3 : width
    const strip = hasPanel ? [] : stripRows(sections, width).slice(0, Math.floor(height / 3))
    const room = Math.max(height - input.length - strip.length - 2, 0)
    const all = rowsOfAll([...entries, ...(view?.underWay() ?? [])], left)
    this.#page = Math.max(room - 1, 1)
    this.#lastTop = Math.max(all.length - room, 0)
    const top = Math.min(this.#top ?? this.#lastTop, this.#lastTop)
    const panel = hasPanel ? panelRows(sections, PANEL_COLUMNS) : []
    const body = Array.from({ length: room }, (_, index) => {
      const row = all[top + index] ?? ''
      if (!hasPanel) return row
      // By column too, since terminals disagree on the width of some emoji.
      const toPanel = `${' '.repeat(left - visibleWidth(row) + 1)}\x1b[${left + 2}G`
      return `${row}${toPanel}${paint('dim', '│')} ${panel[index] ?? ''}`
    })
    const rows = this.#lastTop - top
    const keys = view?.speak(rows ? 'scrolled' : 'keys', { rows }) ?? ''
    const heading = paint('inverse', fit(` ${view?.heading() ?? 'Chimein'}`, width))
    return [heading, ...body, ...strip, ...input, paint('dim', fit(keys, width))]
      .slice(-height)
      .map((row) => bounded(row, width))
  }
}

import type { AutocompleteProvider } from '@earendil-works/pi-tui'
import { oneLine } from '../../text/clip.ts'
import type { Completion } from './screen.ts'

/** Completes a word at a time: `/plugins install echo` is offered only once `/plugins install` is typed. */
export const completeFrom = (all: () => Completion[]): AutocompleteProvider => ({
  async getSuggestions(lines) {
    const prefix = lines.join('\n')
    const fitting = all().filter(({ line }) => line.toLowerCase().startsWith(prefix.toLowerCase()))
    const items = fitting
      .filter(({ line }) => !fitting.some((shorter) => line.startsWith(`${shorter.line} `)))
      .map(({ line, about }) => ({ value: line, label: line, description: oneLine(about, 200) }))
    return { items, prefix }
  },
  applyCompletion: (_lines, _line, _column, { value }) => ({
    lines: [`${value} `],
    cursorLine: 0,
    cursorCol: value.length + 1,
  }),
})

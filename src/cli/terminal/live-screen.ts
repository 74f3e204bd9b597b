import { EventEmitter, on } from 'node:events'
import {
  Editor,
  type EditorTheme,
  isKeyRelease,
  type KeyId,
  matchesKey,
  ProcessTerminal,
  TUI,
  visibleWidth,
} from '@earendil-works/pi-tui'
import { paint } from '../tty.ts'
import { completeFrom } from './completion.ts'
import { divertOutput } from './divert.ts'
import { InputHistory } from './input-history.ts'
import { FullScreen, flowing, type Layout } from './layouts.ts'
import { bounded, fit } from './rows.ts'
import type { Entry, Screen, View } from './screen.ts'

const MOST_ENTRIES = 2000
const TICK_MS = 1000
const ENTER_FULL = '\x1b[?1049h\x1b[H'
const LEAVE_FULL = '\x1b[?1049l'
const CLEAR_HISTORY = '\x1b[3J'

const dim = (text: string) => paint('dim', text)
const marked = (text: string) => paint('cyan', text)
const THEME: EditorTheme = {
  borderColor: dim,
  selectList: { selectedPrefix: marked, selectedText: marked, description: dim, scrollInfo: dim, noMatch: dim },
}

/** On a resize the library would wipe the terminal's history, with all that the shell had printed. */
class Window extends ProcessTerminal {
  override write(data: string): void {
    super.write(data.replace(CLEAR_HISTORY, ''))
  }
}

/** A screen that redraws, with an editor at its foot. */
export class LiveScreen implements Screen {
  readonly isLive = true
  view?: View
  readonly #layout: Layout
  readonly #history: InputHistory
  readonly #typed = new EventEmitter()
  readonly #lines = on(this.#typed, 'line')
  readonly #entries: Entry[] = []
  readonly #stopDiverting = divertOutput((text) => this.add({ kind: 'log', text }))
  readonly #ticks = setInterval(() => this.#layout.isFull && this.redraw(), TICK_MS).unref()
  #shown?: { tui: TUI; editor: Editor }
  #isLeaving = false
  #hasPicked = false

  constructor(kind: 'flowing' | 'full', historyFile: string) {
    this.#layout = kind === 'full' ? new FullScreen() : flowing
    this.#history = new InputHistory(historyFile)
    process.on('exit', () => this.#hide())
    this.#show()
  }

  async read(): Promise<string | undefined> {
    const [line] = (await this.#lines.next()).value as [string | undefined]
    if (line === undefined || !this.view) return line
    const mayKeep = this.view.mayKeep(line)
    if (mayKeep) {
      this.#shown?.editor.addToHistory(line)
      this.#history.add(line)
    }
    this.#layout.scroll?.(-Infinity)
    this.add({ kind: 'typed', speaker: this.view.prompt(), text: mayKeep ? line : this.view.speak('hidden') })
    return line
  }

  add(entry: Entry): void {
    // By halves, since each cut redraws all that is left.
    if (this.#entries.push(entry) > MOST_ENTRIES) this.#entries.splice(0, MOST_ENTRIES / 2)
    this.redraw()
  }

  redraw(): void {
    this.#shown?.tui.requestRender()
  }

  async lend<Value>(work: () => Promise<Value>): Promise<Value> {
    await this.#leave()
    try {
      return await work()
    } finally {
      this.#show()
    }
  }

  async close(): Promise<void> {
    await this.#leave()
    clearInterval(this.#ticks)
    this.#stopDiverting()
  }

  #show(): void {
    if (this.#layout.isFull) process.stdout.write(ENTER_FULL)
    // With the real cursor, which is where an input method puts its candidates.
    const tui = new TUI(new Window(), true)
    const editor = new Editor(tui, THEME, { autocompleteMaxVisible: 8 })
    editor.onSubmit = (line) => line && this.#typed.emit('line', line)
    editor.setAutocompleteProvider(completeFrom(() => this.view?.completions() ?? []))
    for (const line of this.#history.lines) editor.addToHistory(line)
    tui.addChild({ render: (width) => this.#draw(editor, width, tui.terminal.rows), invalidate() {} })
    tui.addInputListener((data) => (isKeyRelease(data) ? { consume: true } : this.#press(editor, data)))
    tui.setFocus(editor)
    this.#shown = { tui, editor }
    this.#isLeaving = false
    tui.start()
  }

  /** Draws once more, without the editor. Keys that are still on their way would otherwise land in the shell. */
  async #leave(): Promise<void> {
    this.#isLeaving = true
    this.redraw()
    await this.#shown?.tui.terminal.drainInput()
    // What flowed by stays where it is, and mustn't be drawn again.
    if (this.#hide() && !this.#layout.isFull) this.#entries.length = 0
  }

  #hide(): boolean {
    const shown = this.#shown
    this.#shown = undefined
    shown?.tui.stop()
    if (shown && this.#layout.isFull) process.stdout.write(LEAVE_FULL)
    return shown !== undefined
  }

  #draw(editor: Editor, width: number, height: number): string[] {
    const view = this.#isLeaving ? undefined : this.view
    const label = view
      ? fit(`─ ${[view.prompt(), view.persona()].filter(Boolean).join(' → ')} `, width).replace(/ +$/, ' ')
      : ''
    const border = dim(label + '─'.repeat(Math.max(width - visibleWidth(label), 0)))
    // In a column too narrow for one wide character, the editor can't wrap.
    const input = this.#isLeaving ? [] : [border, ...editor.render(Math.max(width, 4)).slice(1)]
    return this.#layout.draw({
      entries: this.#entries,
      input: input.map((row) => bounded(row, width)),
      view,
      width,
      height,
    })
  }

  /** Gives what the editor gets in place of the key. */
  #press(editor: Editor, data: string): { data: string } | undefined {
    const is = (key: KeyId) => matchesKey(data, key)
    const hasMenu = editor.isShowingAutocomplete()
    const hadPicked = this.#hasPicked
    this.#hasPicked = hasMenu && (is('up') || is('down'))
    if (is('enter') || data === '\n') {
      if (hadPicked) return { data: '\t' }
      // Or Enter would run whichever command stands first in the menu.
      if (hasMenu) editor.handleInput('\x1b')
      return { data: '\r' }
    }
    const [, act] = this.#keys(editor, hasMenu).find(([key]) => is(key)) ?? []
    act?.()
    this.redraw()
    return act && { data: '' }
  }

  #keys(editor: Editor, hasMenu: boolean): [KeyId, (() => unknown) | undefined][] {
    const isEmpty = !editor.getText()
    const { view } = this
    // Typed out and not sent, so that what is confirmed is one call by its number.
    const offer = (command: 'approve' | 'deny') => editor.setText(view?.verdictLine(command) ?? editor.getText())
    return [
      ['ctrl+c', () => (isEmpty ? process.emit('SIGINT') : editor.setText(''))],
      ['ctrl+d', isEmpty ? () => this.#typed.emit('line', undefined) : undefined],
      ['tab', isEmpty ? () => view?.nextPersona() : undefined],
      ['escape', hasMenu ? undefined : view?.interrupt],
      ['pageUp', () => this.#layout.scroll?.(1)],
      ['pageDown', () => this.#layout.scroll?.(-1)],
      ['f2', () => offer('approve')],
      ['f3', () => offer('deny')],
    ]
  }
}

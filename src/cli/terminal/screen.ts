import type { Speak } from '../../text/strings.ts'
import type { Word } from './strings.ts'

/** One item of the conversation. Its text may be a member's or a model's, so a screen takes controls out of it. */
export interface Entry {
  kind: 'typed' | 'bot' | 'tool' | 'note' | 'log'
  speaker?: string
  text: string
}

export interface Completion {
  /** The whole line. */
  line: string
  about: string
}

/** A part of the full screen's side panel. */
export interface Section {
  title: string
  lines: string[]
  /** `urgent` waits for the operator, and `idle` is left out of a narrow window. */
  state?: 'urgent' | 'idle'
}

/** What a screen that redraws can ask of the running chat. */
export interface View {
  speak: Speak<Word>
  /** Who speaks, and where. */
  prompt(): string
  persona(): string | undefined
  heading(): string
  /** Answers being written, and tool calls being run. */
  underWay(): Entry[]
  completions(): Completion[]
  sections(): Section[]
  /** Whether a line is free of secrets, and so may be shown again and kept in the input history. */
  mayKeep(line: string): boolean
  interrupt(): void
  nextPersona(): void
  /** The command that answers the first waiting call, if one waits. */
  verdictLine(command: 'approve' | 'deny'): string | undefined
}

export interface Screen {
  /** Whether it redraws, and so takes lines while an answer is under way. */
  readonly isLive: boolean
  view?: View
  /** Gives nothing once the input has ended. */
  read(): Promise<string | undefined>
  add(entry: Entry): void
  redraw(): void
  /** Lends the terminal to `work`, which may ask questions of its own. */
  lend<Value>(work: () => Promise<Value>): Promise<Value>
  close(): void | Promise<void>
}

import * as prompts from '@clack/prompts'
import type { Locale } from '../../sdk/context.ts'
import type { Speak } from '../../text/strings.ts'
import { Cancelled } from '../exit-codes.ts'
import { speakIn } from '../speak.ts'
import { strings, type Word } from './strings.ts'

const MOST_SHOWN = 12

export interface Choice<Value extends string> {
  value: Value
  label?: string
  hint?: string
}

export interface Question {
  /** What Enter alone gives. Without one, an answer is needed. */
  fallback?: string
  isSecret?: boolean
  faultIn?(answer: string): string | undefined
}

/** Questions at the terminal. Each throws `Cancelled` on Esc and Ctrl-C. */
export class Asker {
  readonly #speak: Speak<Word>

  constructor(locale: Locale) {
    this.#speak = speakIn(locale, strings)
  }

  confirm(message: string): Promise<boolean> {
    return this.#answer(prompts.confirm({ message, active: this.#speak('yes'), inactive: this.#speak('no') }))
  }

  async select<Value extends string>(message: string, options: Choice<Value>[], initialValue?: Value): Promise<Value> {
    const list = { message, options, initialValue, maxItems: MOST_SHOWN, showInstructions: false }
    return (await this.#answer(prompts.select<string>(list))) as Value
  }

  tick(message: string, options: Choice<string>[]): Promise<string[]> {
    return this.#answer(prompts.multiselect({ message, options, required: false, showInstructions: false }))
  }

  /** One of `names`, or whatever is typed. */
  search(message: string, names: string[], initialValue: string | undefined): Promise<string> {
    const hint = this.#speak('asTyped')
    function options(this: { userInput: string }) {
      const typed = this.userInput.trim()
      const fitting = names.filter((name) => name !== typed && name.toLowerCase().includes(typed.toLowerCase()))
      const listed = fitting.map((value) => ({ value }))
      if (!typed) return listed
      return names.includes(typed) ? [{ value: typed }, ...listed] : [...listed, { value: typed, hint }]
    }
    return this.#answer(prompts.autocomplete<string>({ message, options, initialValue, maxItems: MOST_SHOWN }))
  }

  async text(question: string, { fallback, isSecret, faultIn }: Question = {}): Promise<string> {
    const validate = (typed = '') => {
      const answer = typed.trim() || fallback
      return answer === undefined ? this.#speak('needed') : answer ? faultIn?.(answer) : undefined
    }
    const hint = fallback === '' ? 'mayBeEmpty' : fallback && isSecret ? 'keepsValue' : undefined
    const message = hint ? this.#speak(hint, { question }) : question
    const asking = isSecret
      ? prompts.password({ message, validate, clearOnError: true })
      : prompts.text({ message, validate, placeholder: fallback, defaultValue: fallback })
    return ((await this.#answer(asking)) ?? '').trim() || (fallback ?? '')
  }

  async #answer<Value>(asking: Promise<Value | typeof prompts.CANCEL_SYMBOL>): Promise<Value> {
    const answer = await asking
    if (prompts.isCancel(answer)) throw new Cancelled(this.#speak('cancelled'))
    return answer as Value
  }
}

import { useEffect, useRef } from 'preact/hooks'
import { Shared, toast, useShared } from '../state.ts'
import { t } from '../words.ts'

const TOAST_MS = 3000
const ERROR_MS = 10_000

const question = new Shared<{ text: string; yes: string; proceed(): unknown } | undefined>(undefined)

/** Runs `proceed` once the operator has pressed `yes`. */
export const askFirst = (text: string, yes: string, proceed: () => unknown): void =>
  question.set({ text, yes, proceed })

export function Confirmation() {
  const asked = useShared(question)
  const dialog = useRef<HTMLDialogElement>(null)
  useEffect(() => {
    if (asked) dialog.current?.showModal()
  }, [asked])
  // The browser's Back button works behind a dialog too.
  useEffect(() => addEventListener('hashchange', () => dialog.current?.close()), [])
  function answer(isYes: boolean) {
    dialog.current?.close()
    if (isYes) asked?.proceed()
  }
  return (
    <dialog ref={dialog} aria-labelledby="question">
      <p id="question" class="said">
        {asked?.text}
      </p>
      <div class="buttons">
        <button type="button" onClick={() => answer(false)}>
          {t('keep')}
        </button>
        <button type="button" class="primary" onClick={() => answer(true)}>
          {asked?.yes}
        </button>
      </div>
    </dialog>
  )
}

export function Toast() {
  const shown = useShared(toast)
  useEffect(() => {
    const timer = shown && setTimeout(() => toast.set(undefined), shown.isError ? ERROR_MS : TOAST_MS)
    return () => clearTimeout(timer)
  }, [shown])
  return <div role="status">{shown && <p class={`toast said ${shown.isError ? 'failed' : ''}`}>{shown.text}</p>}</div>
}

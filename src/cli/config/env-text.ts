import { parse } from 'dotenv'
import { SetupError } from '../../text/errors.ts'

/** New values by name. An empty one takes the setting out. */
export type Changes = Record<string, string>

const QUOTED = ["'", '"', '`'].map((mark) => `${mark}(?:\\\\${mark}|[^${mark}])*${mark}(?=[ \\t]*(?:#|$))`).join('|')
/** One setting, which may span lines inside quotes: its start, its name, and the comment after it. */
const SETTING = new RegExp(
  `^([^\\S\\r\\n]*(?:export[ \\t]+)?)([\\w.-]+)(?:[^\\S\\r\\n]*=|:[ \\t])[ \\t]*(?:${QUOTED}|[^#\\r\\n]*?)([ \\t]*#.*|[ \\t]*)$`,
  'gm',
)

/** Single quotes first: in them, a shell, systemd and Compose all take `$` and `\` as they stand. */
function quote(name: string, value: string): string {
  const bare = /^[\p{L}\p{N}_@%+=:,./-]*$/u.test(value) ? [value] : []
  const forms = [
    ...bare,
    ...["'", '"', '`'].filter((mark) => !value.includes(mark)).map((mark) => mark + value + mark),
    value,
  ]
  // With a quoted line after it, which a stray mark or a last backslash would swallow.
  const form = forms.find((form) => parse(`A=${form}\nB='b'\nC="c"\nD=\`d\``).A === value)
  if (form === undefined) throw new SetupError(`${name} has a value that .env can't hold. Set it in the environment.`)
  return form
}

const valuesIn = (text: string): Changes =>
  Object.fromEntries(Object.entries(parse(text)).map(([name, value]) => [name.toUpperCase(), value]))

/** The text of a `.env` with these changes, and all else as it was: comments, order, line ends and unknown lines. */
export function editEnvText(text: string, changes: Changes): string {
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n'
  const missing = new Set(Object.keys(changes).filter((name) => changes[name]))
  let edited = text.replace(SETTING, (whole, start: string, written: string, comment: string) => {
    const name = written.toUpperCase()
    const value = changes[name]
    if (value === undefined) return whole
    missing.delete(name)
    return `${start}${name}=${quote(name, value)}${comment.replace(/^#/, ' #')}`
  })
  for (const name of missing) {
    const line = `${name}=${quote(name, changes[name] ?? '')}`
    // In a copy of .env.example, it goes under its own description.
    const example = new RegExp(`^#[ \\t]*${name}=.*$`, 'm')
    if (example.test(edited)) edited = edited.replace(example, (found) => found + lineEnd + line)
    else edited += (/(^|[\r\n])$/.test(edited) ? '' : lineEnd) + line + lineEnd
  }

  const wanted = { ...valuesIn(text), ...changes }
  const got = valuesIn(edited)
  const harmed = Object.keys({ ...wanted, ...got }).find((name) => (wanted[name] ?? '') !== (got[name] ?? ''))
  if (harmed)
    throw new SetupError(`.env was left as it is: the edit would garble ${harmed}. Check the quotes around its value.`)
  return edited
}

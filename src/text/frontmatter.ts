import { isMap, parseDocument } from 'yaml'

const OPENING = /^\s*---[ \t]*\n/
const CLOSING = /^(---|\.\.\.)[ \t]*$/m
/** A top-level key, and a value that starts on its line, with the indented lines that go on from it. */
const ENTRY = /^([\w-]+:[ \t]+)(\S.*(?:\n[ \t]+\S.*)*)/gm
/** A top-level key, and all up to the next one. */
const WHOLE_ENTRY = /^([\w-]+:)(?=\s)(.*(?:\n(?![\w-]+:\s).*)*)/gm
/** Where such a value fails, YAML was meant and mistyped. Any other is prose that wanted quotes. */
const MEANT_AS_YAML = /^([|>{]|\[[^\]]*$|"[^"]*$|'[^']*$)/

export interface MarkdownFile {
  /** By key, in lower case. Empty if the file has no frontmatter. */
  fields: Record<string, unknown>
  /** Trimmed, with LF line ends. */
  body: string
}

/** Chinese keyboards and copied pages bring colons and spaces that look like YAML's own, but aren't. */
const asItLooks = (yaml: string) =>
  yaml
    .replace(/^[ \u00a0\u3000]+/gm, (indent) => ' '.repeat(indent.length))
    .replace(/^( *[\w-]+)(?:：|:[\u00a0\u3000])/gm, '$1: ')

/** People write `description: Use when: …`, which YAML refuses. Lines keep their numbers. */
function quoteProse(yaml: string, isAllProse: boolean): string {
  return yaml.replace(isAllProse ? WHOLE_ENTRY : ENTRY, (entry, key: string, value: string) => {
    if ((!isAllProse && MEANT_AS_YAML.test(value)) || !parseDocument(entry).errors.length) return entry
    const lines = value.split('\n').map((line) => line.trim())
    return `${key} ${JSON.stringify(lines.join(' ').trim())}${'\n'.repeat(lines.length - 1)}`
  })
}

/**
 * Splits a Markdown file's text into its YAML frontmatter and its body. An error names the line and the cause.
 * With `isAllProse`, any value that isn't YAML is text: for files in which a misread key can do no harm.
 * Load this module with `import()`, so that a bot with no such files goes without the parser.
 */
export function readFrontmatter(saved: string, { isAllProse = false } = {}): MarkdownFile {
  const text = saved.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n')
  const start = OPENING.exec(text)?.[0].length
  if (!start) return { fields: {}, body: text.trim() }
  const fault = (before: string, cause: string) => new Error(`line ${before.split('\n').length}: ${cause}`)
  const head = text.slice(0, start)
  const closing = CLOSING.exec(text.slice(start))
  if (!closing) throw fault(head.trimEnd(), 'the frontmatter that starts here has no closing ---')

  const yaml = quoteProse(asItLooks(text.slice(start, start + closing.index)), isAllProse)
  const document = parseDocument(yaml, {
    prettyErrors: false,
    logLevel: 'error',
    uniqueKeys: (a, b) => String(a).toLowerCase() === String(b).toLowerCase(),
  })
  const [error] = document.errors
  if (error) throw fault(head + yaml.trimEnd().slice(0, error.pos[0]), error.message)
  if (document.contents && !isMap(document.contents))
    throw fault(head, 'the frontmatter must be lines of "key: value", with a space after the colon')
  const entries = Object.entries(document.toJS() ?? {})
  return {
    fields: Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase(), value])),
    body: text.slice(start + closing.index + closing[0].length).trim(),
  }
}

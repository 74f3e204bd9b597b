// The package's main entry is UMD, which can't be bundled.
import { parse, printParseErrorCode, visit } from 'jsonc-parser/lib/esm/main.js'
import type { Environment } from '../../config/environment.ts'
import { messageOf } from '../../text/errors.ts'
import type { Definition, Unusable } from './definition.ts'
import { isObject, plainKey, readEntry } from './entry.ts'

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true }

const SYNTAX_FAULTS: Record<string, string> = {
  InvalidSymbol: 'this is not JSON. Text goes in plain double quotes, and commas and colons are ASCII ones',
  InvalidEscapeCharacter: 'a backslash must be written twice',
  InvalidUnicode: 'a backslash must be written twice',
}

/** With comments and trailing commas, as editors' own files have them. An error quotes nothing, unlike that of `JSON.parse`. */
function readJson(text: string): unknown {
  const keys: Set<string>[] = []
  const fault = (line: number, column: number, cause: string) => {
    throw new Error(`line ${line + 1}, column ${column + 1}: ${cause}`)
  }
  visit(
    text,
    {
      onObjectBegin: () => void keys.push(new Set()),
      onObjectEnd: () => void keys.pop(),
      onObjectProperty(key, _offset, _length, line, column) {
        if (keys.at(-1)?.has(key)) fault(line, column, `"${key}" is there twice`)
        keys.at(-1)?.add(key)
      },
      onError(code, _offset, _length, line, column) {
        const name = printParseErrorCode(code)
        fault(line, column, SYNTAX_FAULTS[name] ?? name.replace(/\B[A-Z]/g, ' $&').toLowerCase())
      },
    },
    LENIENT,
  )
  return parse(text, [], LENIENT)
}

export interface ServerFile {
  servers: (Definition | Unusable)[]
  warnings: string[]
}

/** Reads the text of `mcp.json`. It throws on a fault in the whole. One in an entry costs only that server. */
export function readServerFile(text: string, environment: Environment): ServerFile {
  const file = readJson(text) ?? {}
  const lists = Object.entries(file)
    .filter(([key]) => ['mcpservers', 'servers'].includes(plainKey(key)))
    .map(([, list]) => list ?? {})
  const [entries = {}] = lists
  if (!isObject(file) || !isObject(entries) || lists.length !== Math.min(1, Object.keys(file).length))
    throw new Error('it must have the form { "mcpServers": { "NAME": { … } } }')

  const warnings: string[] = []
  const servers = Object.entries(entries).map(([name, written]) => {
    try {
      return readEntry(name, written, environment, (warning) => warnings.push(`${name}: ${warning}`)) ?? { name }
    } catch (error) {
      return { name, problem: messageOf(error) }
    }
  })
  return { servers, warnings }
}

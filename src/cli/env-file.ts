import { resolve } from 'node:path'
import { parse } from 'dotenv'
import type { Env } from '../config/environment.ts'
import { readTextFile } from '../files/read.ts'

/** Windows copies a path in double quotes, within which dotenv reads the `\r` of `"D:\ref.wav"` as a line break. */
const keepingPaths = (value: string) =>
  /^([a-z]:|\.\.?)[\\\r\n]/i.test(value) ? value.replaceAll('\n', '\\n').replaceAll('\r', '\\r') : value

/** `./.env`, under the real environment. Its values go into `process.env` too, for folders and their packages. */
export class EnvFile {
  readonly path = resolve('.env')
  /** The names in the file. */
  names: string[] = []
  /** Numbers of the lines that set nothing and are no comment. */
  strayLines: number[] = []
  readonly #real = { ...process.env }

  read(): Env {
    const text = readTextFile(this.path)
    const written = Object.entries(parse(text)).map(
      ([name, value]) => [name.toUpperCase(), keepingPaths(value)] as const,
    )
    for (const name of this.names) if (!(name in this.#real)) delete process.env[name]
    this.names = written.map(([name]) => name)
    this.strayLines = text.split(/\r\n?|\n/).flatMap((line, index) => {
      const isRead = /^\s*(#|$)/.test(line) || Object.keys(parse(line)).length > 0
      return isRead || written.some(([, value]) => value.includes('\n')) ? [] : index + 1
    })
    return { ...Object.assign(process.env, Object.fromEntries(written), this.#real) }
  }
}

import { hash } from 'node:crypto'
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { moveFile } from '../files/move.ts'
import type { Logger } from '../sdk/koishi.ts'
import { messageOf } from '../text/errors.ts'

const UNFINISHED = 'unfinished'

/** The pictures kept under `data/media`, named by their content. Past the quota the oldest go. */
export class PictureFiles {
  readonly #dir: string
  readonly #mostBytes: number
  readonly #logger: Logger
  #sizes?: Map<string, number>

  constructor(dataDir: string, mostBytes: number, logger: Logger) {
    this.#logger = logger
    this.#mostBytes = mostBytes
    this.#dir = join(dataDir, 'media')
  }

  /** Gives nothing if the disk won't take it: a message is worth keeping without its picture. */
  save(bytes: Buffer): string | undefined {
    const name = hash('sha256', bytes)
    try {
      this.#sizes ??= this.#measure()
      // By way of another name, so that a failed write leaves no half of a picture that messages already hold.
      writeFileSync(join(this.#dir, UNFINISHED), bytes, { mode: 0o600 })
      moveFile(join(this.#dir, UNFINISHED), join(this.#dir, name))
    } catch (error) {
      this.#logger.warn("Can't keep a picture: %s", messageOf(error))
      this.remove(UNFINISHED)
      return
    }
    this.#sizes.delete(name)
    this.#sizes.set(name, bytes.length)
    let total = [...this.#sizes.values()].reduce((sum, size) => sum + size)
    for (const [oldest, size] of this.#sizes) {
      if (total <= this.#mostBytes) break
      this.remove(oldest)
      total -= size
    }
    return name
  }

  remove(name: string): void {
    rmSync(join(this.#dir, name), { force: true })
    this.#sizes?.delete(name)
  }

  async read(name: string): Promise<Buffer | undefined> {
    return /^[0-9a-f]{64}$/.test(name) ? readFile(join(this.#dir, name)).catch(() => undefined) : undefined
  }

  /** Oldest first. */
  #measure(): Map<string, number> {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 })
    const files = readdirSync(this.#dir).map((name) => ({ name, stats: statSync(join(this.#dir, name)) }))
    return new Map(files.sort((a, b) => a.stats.mtimeMs - b.stats.mtimeMs).map(({ name, stats }) => [name, stats.size]))
  }
}

import { randomUUID } from 'node:crypto'
import { mkdirSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { moveFile } from '../files/move.ts'
import { messageOf, SetupError } from '../text/errors.ts'
import { clearingAfter } from './clearing.ts'
import { findDataDir, readEnvironment } from './environment.ts'

/**
 * A directory under `data/` that commands install into. Every change is a rename within it, from or to a name that
 * the host skips: so a running bot never sees half a folder, and it works where the directory is a mount of its own.
 */
export class DataShelf {
  readonly environment = readEnvironment()
  readonly dir: string

  constructor(name: 'tools' | 'skills') {
    this.dir = join(findDataDir(this.environment), name)
  }

  /** Moves items out of service, by their paths in the directory. Gives where to. */
  setAside(paths: string[]): string {
    const keptIn = join(this.dir, '.removed', new Date().toISOString().replace(/[:.]/g, '-'))
    for (const path of paths) {
      mkdirSync(dirname(join(keptIn, path)), { recursive: true })
      moveFile(join(this.dir, path), join(keptIn, path))
    }
    return keptIn
  }

  /** Lends `work` a path beside the folders that doesn't exist yet, and clears it afterwards, after Ctrl-C too. */
  async stage<Value>(work: (path: string) => Promise<Value>): Promise<Value> {
    const path = join(this.dir, `.adding-${randomUUID()}`)
    return clearingAfter(path, () => {
      // As the host would make it: the database will lie there.
      mkdirSync(resolve(this.dir, '..'), { recursive: true, mode: 0o700 })
      mkdirSync(this.dir, { recursive: true })
      return work(path)
    }).catch((error) => {
      throw new SetupError(`${messageOf(error)}\nNothing was installed.`)
    })
  }
}

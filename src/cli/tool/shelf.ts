import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { SetupError } from '../../text/errors.ts'
import { discover, isSkipped, nameOf } from '../../toolbox/discover.ts'
import { DataShelf } from '../data-shelf.ts'
import { PACKAGE_DIR } from '../package.ts'

export const SHIPPED_DIR = join(PACKAGE_DIR, 'tools')

/** Finds a name as it was typed, or else in another letter case. */
export function findName(typed: string, names: Iterable<string>): string | undefined {
  const all = [...names]
  return all.find((name) => name === typed) ?? all.find((name) => name.toLowerCase() === typed.toLowerCase())
}

/** The operator's `data/tools`. */
export class Shelf extends DataShelf {
  constructor() {
    super('tools')
  }

  /** The installed folder that `typed` means. Only a listed name comes back, so no path can lead elsewhere. */
  find(typed: string): string | undefined {
    return findName(nameOf(typed.replace(/[\\/]$/, '')), discover(this.dir).keys())
  }

  get(typed: string): string {
    const name = this.find(typed)
    if (name) return name
    const names = [...discover(this.dir).keys()].join(', ') || 'none'
    throw new SetupError(`There is no tool folder named "${typed}" in ${this.dir}. Installed: ${names}.`)
  }

  /** Moves a folder out of service, with a single file of the same name that would take its place. Gives where to. */
  retire(name: string): string {
    return this.setAside(readdirSync(this.dir).filter((item) => !isSkipped(item) && nameOf(item) === name))
  }
}

import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { basename, extname, join, relative, resolve } from 'node:path'
import { SetupError } from '../../text/errors.ts'
import { discover, nameOf } from '../../toolbox/discover.ts'
import { runProgram } from './program.ts'
import { findName, SHIPPED_DIR } from './shelf.ts'

export const GIT_URL = /^(git\+)?(https?|ssh|git|file):\/\/|^[\w.-]+@[\w.-]+:|\.git[\\/]?(#.*)?$/i

/** Where a folder comes from. */
export interface Source {
  name: string
  /** The directory on this machine that it is copied from. */
  dir?: string
  isShipped?: boolean
  /** Makes `target`, with the folder's files in it. */
  fetch(target: string): Promise<void>
}

function directory(dir: string): Source {
  // Where a manifest names the packages, they are installed anew, for this machine.
  const leftOut = existsSync(join(dir, 'package.json')) ? ['.git', 'node_modules'] : ['.git']
  return {
    name: basename(dir),
    dir,
    fetch: (target) =>
      cp(dir, target, { recursive: true, dereference: true, filter: (path) => !leftOut.includes(relative(dir, path)) }),
  }
}

function singleFile(file: string): Source {
  const name = nameOf(basename(file))
  if (name === basename(file)) throw new SetupError(`${file} is neither a folder nor a .ts, .js or .mjs file.`)
  return {
    name,
    async fetch(target) {
      mkdirSync(target)
      await cp(file, join(target, `index${extname(file)}`), { dereference: true })
    },
  }
}

export function repository(written: string): Source {
  const [url = '', ref] = written.replace(/^git\+/i, '').split('#')
  return {
    name: /[^\\/:]*$/.exec(url.replace(/([\\/]?\.git)?[\\/]*$/i, ''))?.[0] ?? '',
    async fetch(target) {
      const branch = ref ? [`--branch=${ref}`] : []
      const quietly = ['--quiet', '--config', 'advice.detachedHead=false']
      await runProgram('git', ['clone', ...quietly, '--no-local', '--depth=1', ...branch, '--', url, target])
      // Its config holds the URL, and so any token in it.
      rmSync(join(target, '.git'), { recursive: true, force: true })
    },
  }
}

/** A bare name means the shipped folder, even where a directory has that name too: `./name` means the directory. */
export function findSource(written: string): Source {
  const shipped = [...discover(SHIPPED_DIR).keys()]
  const name = findName(written, shipped)
  if (name) return { ...directory(join(SHIPPED_DIR, name)), isShipped: true }
  if (GIT_URL.test(written)) return repository(written)
  const path = resolve(written)
  if (written && existsSync(path)) return statSync(path).isDirectory() ? directory(path) : singleFile(path)
  throw new SetupError(`"${written}" is no shipped folder, path or git URL. Shipped: ${shipped.join(', ')}.`)
}

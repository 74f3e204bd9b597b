import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { moveFile } from '../../files/move.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { clearingAfter } from '../clearing.ts'

/** Has `write` fill a private file, which only gets its name once it is whole. It never replaces one. */
export async function writeNewFile(path: string, write: (partial: string) => Promise<void>): Promise<void> {
  if (existsSync(path)) throw new SetupError(`${path} already exists. Name another file, or remove it first.`)
  const partial = `${path}.${process.pid}.partial`
  await clearingAfter(partial, async () => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    writeFileSync(partial, '', { flag: 'wx', mode: 0o600 })
    await write(partial)
    moveFile(partial, path)
  }).catch((error) => {
    throw new SetupError(`Can't write ${path}: ${messageOf(error)}`)
  })
}

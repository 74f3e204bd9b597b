import { renameSync } from 'node:fs'
import stubborn from 'stubborn-fs'

/** Windows refuses a rename while anyone has the file open, as a virus scanner does with each new one. */
export function moveFile(from: string, to: string): void {
  const rename = process.platform === 'win32' ? stubborn.retry.renameSync({ timeout: 2000 }) : renameSync
  rename(from, to)
}

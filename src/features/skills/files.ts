import { readdir, readFile, realpath, stat } from 'node:fs/promises'
import { join, relative, resolve, sep } from 'node:path'
import { isHidden, isInside, isSkillFile } from './skill.ts'

const MOST_FILE_MIB = 1
const MOST_LISTED = 100

/** Where a path in a skill's folder really is, unless that is outside it, hidden or absent. */
export async function locate(dir: string, path: string): Promise<string | undefined> {
  const root = await realpath(dir)
  const isOwn = (found: string) => isInside(root, found) && !relative(root, found).split(sep).some(isHidden)
  const named = resolve(root, path.trim().replaceAll('\\', '/'))
  const real = isOwn(named) ? await realpath(named).catch(() => undefined) : undefined
  return real && isOwn(real) ? real : undefined
}

/** A skill's files besides SKILL.md, those near its top first. */
export async function listFiles(dir: string): Promise<string[]> {
  const files: string[] = []
  const folders = ['']
  for (const folder of folders) {
    for (const item of await readdir(join(dir, folder), { withFileTypes: true }).catch(() => [])) {
      const path = folder + item.name
      if (isHidden(item.name) || isSkillFile(path)) continue
      if (files.length === MOST_LISTED || folders.length > 10 * MOST_LISTED) return [...files, '…']
      if (item.isDirectory()) folders.push(`${path}/`)
      else if (item.isFile() || (await locate(dir, path))) files.push(path)
    }
  }
  return files
}

/** The text of one of a skill's files, or why there is none. What lies outside reads the same as what is absent. */
export async function readSkillFile(dir: string, path: string): Promise<{ text: string } | { problem: string }> {
  const real = await locate(dir, path).catch(() => undefined)
  const stats = real ? await stat(real) : undefined
  if (!real || !stats?.isFile()) return { problem: 'the skill has no such file' }
  if (stats.size > MOST_FILE_MIB * 2 ** 20) return { problem: `the file is larger than ${MOST_FILE_MIB} MiB` }
  try {
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(await readFile(real)) }
  } catch (error) {
    return { problem: error instanceof TypeError ? 'the file is not UTF-8 text' : "the file can't be read" }
  }
}

import { existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { readTextFile } from '../../files/read.ts'
import { oneLine } from '../../text/clip.ts'
import { messageOf } from '../../text/errors.ts'

const MOST_SKILL_KIB = 256
const LONGEST_NAME = 64
const LONGEST_DESCRIPTION = 1024
const MOST_DIRECTORIES = 20_000
const USUAL_NAME = /^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u

export interface Skill {
  name: string
  description: string
  body: string
  /** Its folder. */
  dir: string
  warnings: string[]
}

export interface Findings {
  skills: Skill[]
  /** Each by its path under the root. */
  skipped: { path: string; problem: string }[]
}

export const isHidden = (item: string): boolean => item.startsWith('.') || item === 'node_modules'

export const isSkillFile = (item: string): boolean => item.toLowerCase() === 'skill.md'

export const isInside = (dir: string, path: string): boolean => (path + sep).startsWith(join(dir, sep))

/** Every SKILL.md under `root`, in order of path. A link to a folder is followed, unless it lies in a skill. */
function findSkillFiles(root: string, followsLinks = true): string[] {
  const seen = new Set<string>()
  function walk(dir: string, skipsLinks: boolean): string[] {
    try {
      const real = realpathSync(dir)
      if (seen.has(real) || seen.size >= MOST_DIRECTORIES) return []
      seen.add(real)
      const items = readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
      const own = items.find((item) => isSkillFile(item.name) && !item.isDirectory())
      const skipsLinksHere = skipsLinks || own !== undefined
      const below = items
        .filter((item) => !isHidden(item.name) && (item.isDirectory() || (item.isSymbolicLink() && !skipsLinksHere)))
        .flatMap(({ name }) => walk(join(dir, name), skipsLinksHere))
      return own ? [join(dir, own.name), ...below] : below
    } catch {
      // Absent, just removed, or a link to a file.
      return []
    }
  }
  return walk(root, !followsLinks)
}

/** Whether a change there can't alter what is found. A link in a skill may lead to a whole disk. */
export function isBesideThePoint(root: string, path: string, stats: Stats): boolean {
  if (path === root || isSkillFile(basename(path))) return false
  const isInSkill = (dir: string): boolean =>
    isInside(root, dir) && existsSync(dir) && (readdirSync(dir).some(isSkillFile) || isInSkill(dirname(dir)))
  return stats.isFile() || (stats.isSymbolicLink() && isInSkill(dirname(path)))
}

/** `folderName` stands in for a missing name. Throws on a file that makes no skill. */
async function readSkill(path: string, folderName = basename(dirname(path))): Promise<Skill> {
  const dir = dirname(path)
  if (!isInside(realpathSync(dir), realpathSync(path))) throw new Error('it is a link that leads out of its folder')
  const stats = statSync(path)
  if (!stats.isFile()) throw new Error('it is not a file')
  if (stats.size > MOST_SKILL_KIB * 1024) throw new Error(`it is larger than ${MOST_SKILL_KIB} KiB`)
  const text = readTextFile(path)
  const { fields, body } = (await import('../../text/frontmatter.ts')).readFrontmatter(text, { isAllProse: true })
  const textOf = (value: unknown) => (typeof value === 'object' ? '' : String(value ?? '').trim())

  const description = textOf(fields.description)
  if (!description) throw new Error('it needs a description, as text, between two lines of --- at its top')
  const name = oneLine(textOf(fields.name) || folderName, LONGEST_NAME)
  const warnings = [
    !textOf(fields.name) && "it has no name, and goes by its folder's",
    !USUAL_NAME.test(name) && `a name should be up to ${LONGEST_NAME} lower-case letters, digits and hyphens`,
    description.length > LONGEST_DESCRIPTION && `its description is cut to ${LONGEST_DESCRIPTION} characters`,
  ].filter((warning) => warning !== false)
  return { name, description: oneLine(description, LONGEST_DESCRIPTION), body, dir, warnings }
}

export const skillKey = (name: string): string => name.trim().toLowerCase()

/** The skills under `root`, by name. Of two with one name, the first by path wins. */
export async function readSkills(
  root: string,
  { followsLinks = true, rootName = basename(root) } = {},
): Promise<Findings> {
  const skills = new Map<string, Skill>()
  const skipped: Findings['skipped'] = []
  for (const file of findSkillFiles(root, followsLinks)) {
    try {
      const skill = await readSkill(file, dirname(file) === root ? rootName : undefined)
      const rival = skills.get(skillKey(skill.name))
      if (rival) throw new Error(`${relative(root, rival.dir) || '.'} has the name ${rival.name} too`)
      skills.set(skillKey(skill.name), skill)
    } catch (error) {
      skipped.push({ path: relative(root, file), problem: messageOf(error).replace(`Can't read ${file}: `, '') })
    }
  }
  return { skills: [...skills.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), skipped }
}

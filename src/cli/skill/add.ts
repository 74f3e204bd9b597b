import { existsSync, lstatSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { cp } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { locate } from '../../features/skills/files.ts'
import { isHidden, isInside, isSkillFile, readSkills, type Skill } from '../../features/skills/skill.ts'
import { moveFile } from '../../files/move.ts'
import { oneLine } from '../../text/clip.ts'
import { SetupError } from '../../text/errors.ts'
import { DataShelf } from '../data-shelf.ts'
import { GIT_URL, repository } from '../tool/source.ts'
import { findSkill, namesOf, placeOf, remarksOn } from './installed.ts'

const MOST_MIB = 50
/** What a browser shows for a folder or a file of a repository, on GitHub, GitLab and their like. */
const WEB_ADDRESS = /^(https?:\/\/[^/]+\/[^/]+\/.+?)(?:\/-)?\/(?:tree|blob)\/([^/]+)\/?([^?#]*)/i
/** Where repositories keep skills for the agents that work on them. */
const HIDDEN_PLACES = ['.agents/skills', '.claude/skills', '.github/skills']

/** The directory to look in. A repository is cloned to `scratch`. */
async function fetchSource(written: string, scratch: string): Promise<{ root: string; rootName: string }> {
  const [, url, ref, inner = ''] = WEB_ADDRESS.exec(written) ?? []
  const source = GIT_URL.test(written) ? repository(url ? `${url}#${ref}` : written) : undefined
  await source?.fetch(scratch)
  const path = source ? join(scratch, decodeURIComponent(inner)) : resolve(written)
  if (!written || !existsSync(path) || (source && !isInside(realpathSync(scratch), realpathSync(path))))
    throw new SetupError(source ? `The repository has no ${inner}.` : `"${written}" is neither a path nor a git URL.`)
  const isFolder = statSync(path).isDirectory()
  if (!isFolder && !isSkillFile(basename(path)))
    throw new SetupError(`${basename(path)} is neither a folder nor a SKILL.md. If it is an archive, unpack it first.`)
  const root = resolve(isFolder ? path : dirname(path))
  return { root, rootName: source && root === scratch ? source.name : basename(root) }
}

/** Copies what the model may read. A link becomes a copy only where it names a file of the same skill. */
async function copySkill({ name, dir }: Skill, target: string, others: Skill[], shelfDir: string): Promise<string[]> {
  const root = realpathSync(dir)
  const apart = [shelfDir, ...others.map((other) => other.dir)].map((path) => realpathSync(path))
  const notes: string[] = []
  let bytes = 0
  async function isCopied(path: string): Promise<boolean> {
    if (path === root) return true
    if (isHidden(basename(path)) || apart.includes(path)) return false
    if (lstatSync(path).isDirectory()) return true
    const real = await locate(root, relative(root, path))
    if (!real || !statSync(real).isFile()) {
      notes.push(oneLine(`${name}: ${relative(root, path)} is not copied, as it is no file of this skill.`, 400))
      return false
    }
    bytes += statSync(real).size
    if (bytes > MOST_MIB * 2 ** 20) throw new SetupError(`${name} is larger than ${MOST_MIB} MiB.`)
    return true
  }
  await cp(root, target, { recursive: true, dereference: true, filter: isCopied })
  return notes
}

const folderNameOf = ({ name }: Skill) =>
  name.replace(/[^\p{L}\p{N}_-]+/gu, '-').replace(/^-|-$|^node_modules$/g, '') || 'skill'

/** `chimein skill add`. Each skill gets a folder of its own name. It installs all that were asked for, or none. */
export async function addSkills(written: string, names: string[], { force = false }): Promise<void> {
  const shelf = new DataShelf('skills')
  const lines = await shelf.stage(async (staged) => {
    mkdirSync(staged)
    const { root, rootName } = await fetchSource(written, join(staged, '.source'))
    let found = await readSkills(root, { followsLinks: false, rootName })
    for (const place of HIDDEN_PLACES.map((place) => join(root, place)).filter(existsSync)) {
      if (found.skills.length || !isInside(realpathSync(root), realpathSync(place))) continue
      found = await readSkills(place, { followsLinks: false })
    }
    const { skills, skipped } = found
    if (!skills.length) throw new SetupError(remarksOn(found).join('\n') || 'It holds no SKILL.md.')
    const missing = names.find((name) => !findSkill(skills, name))
    if (missing) throw new SetupError(`It has no skill named "${missing}". It has: ${namesOf(skills)}.`)
    const chosen = skills.filter((skill) => !names.length || names.some((name) => findSkill([skill], name)))
    if (new Set(chosen.map((skill) => folderNameOf(skill).toLowerCase())).size < chosen.length)
      throw new SetupError(`Two of these names differ only in their punctuation: ${namesOf(chosen)}.`)

    const installed = (await readSkills(shelf.dir)).skills
    const rivals = chosen.flatMap((skill) => findSkill(installed, skill.name) ?? [])
    if (rivals.length && !force) throw new SetupError(`Already installed: ${namesOf(rivals)}. Replace with --force.`)
    const inTheWay = chosen
      .map(folderNameOf)
      .filter((name) => lstatSync(join(shelf.dir, name), { throwIfNoEntry: false }))
    if (inTheWay.length && !force)
      throw new SetupError(`${shelf.dir} already has ${inTheWay.join(', ')}. Replace with --force.`)
    const places = [...new Set([...rivals.map((rival) => placeOf(shelf, rival)), ...inTheWay])]
    const replaced = places.filter((place) => !places.some((other) => other !== place && isInside(other, place)))

    const notes = remarksOn({ skills: chosen, skipped: names.length ? [] : skipped })
    for (const skill of chosen)
      notes.push(...(await copySkill(skill, join(staged, folderNameOf(skill)), skills, shelf.dir)))
    if (replaced.length) notes.push(`What was installed before is now in ${shelf.setAside(replaced)}`)
    for (const name of chosen.map(folderNameOf)) moveFile(join(staged, name), join(shelf.dir, name))
    return [`Added ${namesOf(chosen)} to ${shelf.dir}`, ...notes]
  })
  console.log(lines.join('\n'))
}

import { relative } from 'node:path'
import { type Findings, isInside, readSkills, type Skill, skillKey } from '../../features/skills/skill.ts'
import { oneLine } from '../../text/clip.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { inColumns } from '../columns.ts'
import { DataShelf } from '../data-shelf.ts'

export const findSkill = (skills: Skill[], name: string): Skill | undefined =>
  skills.find((skill) => skillKey(skill.name) === skillKey(name))

export const namesOf = (skills: Skill[]): string => skills.map(({ name }) => name).join(', ') || 'none'

/** A stranger's file names mustn't drive the terminal. */
export const remarksOn = ({ skills, skipped }: Findings): string[] =>
  [
    ...skills.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}.`)),
    ...skipped.map(({ path, problem }) => `${path} is left out: ${problem}`),
  ].map((remark) => oneLine(remark, 400))

/** Its folder's path on the shelf. */
export function placeOf(shelf: DataShelf, { name, dir }: Skill): string {
  if (dir === shelf.dir) throw new SetupError(`${name} has no folder of its own. Move it out of ${dir} by hand.`)
  return relative(shelf.dir, dir)
}

/** `chimein skill list`. */
export async function listSkills(): Promise<void> {
  const { dir } = new DataShelf('skills')
  const found = await readSkills(dir)
  const lines = inColumns(found.skills.map(({ name, description }) => [name, oneLine(description, 100)]))
  console.log([`Installed in ${dir}:`, lines.join('\n') || '  none', ...remarksOn(found)].join('\n'))
}

/** `chimein skill remove`. Nothing is deleted: the folder may hold the only copy of someone's work. */
export async function removeSkill(typed: string): Promise<void> {
  const shelf = new DataShelf('skills')
  const { skills } = await readSkills(shelf.dir)
  const skill = findSkill(skills, typed)
  if (!skill) throw new SetupError(`There is no skill named "${typed}" in ${shelf.dir}. Installed: ${namesOf(skills)}.`)
  try {
    const keptIn = shelf.setAside([placeOf(shelf, skill)])
    console.log(
      `Removed ${namesOf(skills.filter(({ dir }) => isInside(skill.dir, dir)))}. The files are now in ${keptIn}`,
    )
  } catch (error) {
    throw new SetupError(`Can't remove ${skill.name}: ${messageOf(error)}`)
  }
}

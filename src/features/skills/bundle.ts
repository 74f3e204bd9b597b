import { z } from 'zod'
import type { ToolBundle } from '../../sdk/folder.ts'
import { tool } from '../../sdk/tool.ts'
import { clip, oneLine } from '../../text/clip.ts'
import { listFiles, readSkillFile } from './files.ts'
import { type Skill, skillKey } from './skill.ts'

/** With room for the list of files, under the size to which the host cuts a result. */
const PART_CHARACTERS = 13_000
const LIST_CHARACTERS = 2500
const INDEX_CHARACTERS = 24_000
const SHORTEST_DESCRIPTION = 40

const schema = z.object({
  name: z.string(),
  file: z.string().nullish().describe("One of the skill's other files, by its path"),
  part: z.number().int().min(1).nullish().describe('For a text that comes in parts'),
})

/** Where the skills pass their room in the prompt, the longest descriptions give way first. */
function indexOf(skills: Skill[]): string {
  const lines = (most: number) => skills.map(({ name, description }) => `- ${name}: ${oneLine(description, most)}`)
  let most = Math.max(...skills.map(({ description }) => description.length))
  while (most > SHORTEST_DESCRIPTION && lines(most).join('\n').length > INDEX_CHARACTERS) most = Math.floor(most * 0.9)
  return `Skills. When a request fits one, call load_skill first, and follow what it gives:\n${lines(most).join('\n')}`
}

function partOf(text: string, part: number): string {
  const parts: string[] = []
  for (let rest = text; rest; rest = rest.slice(parts.at(-1)?.length)) {
    const most = clip(rest, PART_CHARACTERS, '')
    const lineEnd = most.lastIndexOf('\n') + 1
    parts.push(most !== rest && lineEnd > PART_CHARACTERS / 2 ? most.slice(0, lineEnd) : most)
  }
  if (!parts.length) return 'The file is empty.'
  if (part > parts.length) return `Error: it has only ${parts.length} part(s).`
  const next = part < parts.length ? ` Call again with part ${part + 1} for more.` : ''
  return parts.length > 1 ? `${parts[part - 1]}\n[Part ${part} of ${parts.length}.${next}]` : `${parts[0]}`
}

/** The same for every turn, until the skills change. */
export function bundleOf(skills: Skill[], redact: (text: string) => string): ToolBundle {
  async function load({ name, file, part }: z.output<typeof schema>): Promise<string> {
    const skill = skills.find((skill) => skillKey(skill.name) === skillKey(name))
    if (!skill) return `Error: there is no skill named ${oneLine(name, 80)}.`
    const read = file ? await readSkillFile(skill.dir, file) : { text: skill.body || skill.description }
    if ('problem' in read) return `Error: ${read.problem}.`
    // Before it is parted, which might cut a secret in two.
    const text = partOf(redact(read.text), part ?? 1)
    const files = file || (part ?? 1) > 1 ? [] : await listFiles(skill.dir)
    if (!files.length) return text
    return `${text}\n\n[Its files, to read with load_skill and "file": ${oneLine(files.join(', '), LIST_CHARACTERS)}]`
  }
  const loadSkill = tool(load, {
    name: 'load_skill',
    description: "Gives a skill's instructions, or one of its files.",
    schema,
    metadata: { risk: 'read' },
  })
  return { name: 'skills', tools: [loadSkill], prompt: redact(indexOf(skills)) }
}

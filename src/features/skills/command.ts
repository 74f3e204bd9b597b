import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Toolbox } from '../../toolbox/toolbox.ts'
import type { CommandSpec } from '../commands/commands.ts'
import type { Skills } from './skills.ts'

const MOST_LINES = 30

const strings = defineStrings('skills', {
  en: {
    none: 'No skills yet. My operator can copy some into data/skills.',
    noneFit: 'No skill has that in its name or description.',
    skill: '✓ {name}: {description}',
    leftOut: '✗ {path} is left out: {problem}',
    more: '… and {count} more. {prefix}skills WORD shows those that fit.',
  },
  'zh-CN': {
    none: '还没有技能。运营者可以把它们复制到 data/skills。',
    noneFit: '没有技能的名称或描述包含这个词。',
    skill: '✓ {name}：{description}',
    leftOut: '✗ {path} 未启用：{problem}',
    more: '…还有 {count} 个。发送 {prefix}skills 关键词 可以筛选。',
  },
})

export function skillsCommand(library: Skills, toolbox: Toolbox, translate: Translator): CommandSpec {
  const speak = translate(strings)
  return {
    name: 'skills',
    about: { en: 'List my skills', 'zh-CN': '查看我的技能' },
    async run({ role }, words) {
      await toolbox.ready()
      const { skills, skipped } = library.found
      const fits = (text: string) => text.toLowerCase().includes(words.join(' ').toLowerCase())
      const lines = [
        ...skipped
          .filter(({ path }) => role === 'superuser' && fits(path))
          .map(({ path, problem }) => speak('leftOut', { path: oneLine(path, 100), problem: oneLine(problem, 200) })),
        ...skills
          .filter(({ name, description }) => fits(`${name} ${description}`))
          .map(({ name, description }) => speak('skill', { name, description: oneLine(description, 80) })),
      ]
      const more = lines.length > MOST_LINES ? [speak('more', { count: lines.length - MOST_LINES })] : []
      return [...lines.slice(0, MOST_LINES), ...more].join('\n') || speak(skills.length ? 'noneFit' : 'none')
    },
  }
}

import type { Command } from 'commander'

export function addSkillCommands(program: Command): void {
  const skill = program.command('skill').description('manage the skills in data/skills')

  skill
    .command('add')
    .description('install the skills that a folder or a repository holds')
    .argument(
      '<source>',
      'a path, a git URL with an optional #branch or #tag, or the web address of a folder on GitHub',
    )
    .argument('[names...]', 'only these skills; all unless given')
    .option('-f, --force', 'replace installed skills of those names, keeping them in data/skills/.removed')
    .action(async (source, names, options) => (await import('./add.ts')).addSkills(source, names, options))

  skill
    .command('remove')
    .description('move a skill to data/skills/.removed')
    .argument('<name>')
    .action(async (name) => (await import('./installed.ts')).removeSkill(name))

  skill
    .command('list')
    .description('show the installed skills, and those that are left out')
    .action(async () => (await import('./installed.ts')).listSkills())
}

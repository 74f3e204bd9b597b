import type { Command } from 'commander'

export function addToolCommands(program: Command): void {
  const tool = program.command('tool').description('manage the tool folders in data/tools')

  tool
    .command('new')
    .description('write a working tool folder to start from')
    .argument('<name>', 'letters, digits, _ and -')
    .action(async (name) => (await import('./new.ts')).newTool(name))

  tool
    .command('add')
    .description('install a tool folder with its dependencies, and show its settings')
    .argument('<source>', "a shipped folder's name, a path, or a git URL with an optional #branch or #tag")
    .option('--name <name>', 'install it under another name')
    .option('-f, --force', 'replace an installed folder of that name, keeping it in data/tools/.removed')
    .action(async (source, options) => (await import('./add.ts')).addTool(source, options))

  tool
    .command('remove')
    .description('move a tool folder to data/tools/.removed; its stored data stays')
    .argument('<name>')
    .action(async (name) => (await import('./remove.ts')).removeTool(name))

  tool
    .command('list')
    .description('show the installed and the shipped folders')
    .action(async () => (await import('./list.ts')).listTools())

  tool
    .command('check')
    .description('load, run and type-check tool folders, away from the real data')
    .argument('[name]', 'one folder; all unless given')
    .action(async (name) => (await import('./check.ts')).checkTools(name))
}

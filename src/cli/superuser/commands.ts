import type { Command } from 'commander'

export function addSuperuserCommands(program: Command): void {
  const superuser = program.command('superuser').description('make, list and remove superusers, while the bot runs too')
  const actions = () => import('./actions.ts')

  superuser
    .command('code')
    .description('print a one-time code that makes whoever sends it to the bot a superuser')
    .action(async () => (await actions()).printCode())

  superuser
    .command('list')
    .description('show the superusers, and how each became one')
    .action(async () => (await actions()).listSuperusers())

  superuser
    .command('remove')
    .description('take the role from someone who got it with a code')
    .argument('<name>', 'platform:userId, as in the list')
    .action(async (name) => (await actions()).removeSuperuser(name))
}

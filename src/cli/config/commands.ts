import type { Command } from 'commander'
import { exitOnCtrlC } from '../exit-codes.ts'

export function addSetupCommands(program: Command): void {
  program
    .command('config')
    .description('set up a platform, a model and tools: a wizard, or flags for scripts')
    .option('--platform <name>', 'add onebot, telegram, discord, zapry or an installed adapter')
    .option('--endpoint <url>', "that platform's address")
    .option('--token <token>', "that platform's token")
    .option('--self-id <number>', "the bot's QQ number; asked of the OneBot side unless given")
    .option('--provider <name>', "the model's protocol or vendor")
    .option('--base-url <url>', "the model's address")
    .option('--api-key <key>', "the model's key")
    .option('--model <name>', "the model's name")
    .option('--timezone <zone>', 'such as Asia/Shanghai')
    .option('--lang <locale>', 'en or zh-CN')
    .option('--superuser <platform:id>', 'add a superuser')
    .option('--tools <names>', 'install these shipped folders, as a comma list')
    .option('--set <NAME=VALUE...>', 'any setting; a bare NAME takes its value from the environment')
    .option('--no-check', 'save without trying the connections')
    .action(async (flags) => {
      exitOnCtrlC()
      const file = new (await import('../env-file.ts')).EnvFile()
      const hasFlags = Object.keys(flags).length > 1 || !flags.check
      return hasFlags
        ? (await import('./flags.ts')).configureByFlags(file, flags)
        : (await import('./wizard.ts')).configure(file)
    })

  program
    .command('doctor')
    .description('check the settings, database, models, platforms, folders and MCP servers')
    .action(async () => (await import('../doctor.ts')).doctor())
}

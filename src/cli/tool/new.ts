import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { moveFile } from '../../files/move.ts'
import { SetupError } from '../../text/errors.ts'
import { isSkipped } from '../../toolbox/discover.ts'
import { Shelf } from './shelf.ts'
import { template } from './template.ts'
import { compilerOptions } from './types.ts'

/** `chimein tool new`. */
export async function newTool(name: string): Promise<void> {
  // The name is also its tool's, and the start of its settings' names.
  if (!/^[a-z][\w-]{0,63}$/i.test(name) || isSkipped(name))
    throw new SetupError(`"${name}" can't be a name. Use a letter, then up to 63 of a-z, 0-9, _ and -, as in my_tool.`)
  const shelf = new Shelf()
  const rival = shelf.find(name)
  if (rival) throw new SetupError(`${rival} is already in ${shelf.dir}. Choose another name.`)

  await shelf.stage(async (staged) => {
    mkdirSync(staged)
    for (const [file, text] of Object.entries(template(name))) writeFileSync(join(staged, file), text)
    // Beside the folder, since it names places on this machine and the folder may travel.
    const config = join(shelf.dir, 'tsconfig.json')
    const content = { compilerOptions: compilerOptions(shelf.dir, []), exclude: ['**/*.test.ts'] }
    if (!existsSync(config)) writeFileSync(config, `${JSON.stringify(content, null, 2)}\n`)
    moveFile(staged, join(shelf.dir, name))
  })
  console.log(`Wrote ${join(shelf.dir, name, 'index.ts')}, with a README.md and an env.example.`)
  console.log(`A running bot picks up each edit. To check it: chimein tool check ${name}`)
}

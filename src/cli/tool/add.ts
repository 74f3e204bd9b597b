import { readdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { z } from 'zod'
import type { Env } from '../../config/environment.ts'
import { moveFile } from '../../files/move.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { defineStrings } from '../../text/strings.ts'
import { isSkipped, nameOf } from '../../toolbox/discover.ts'
import { listSettings, readSettings } from '../../toolbox/folder-settings.ts'
import { localeIn, speakIn } from '../speak.ts'
import { installDependencies } from './dependencies.ts'
import { loadFolder } from './load.ts'
import { findName, Shelf } from './shelf.ts'
import { findSource } from './source.ts'

const strings = defineStrings('add', {
  en: {
    added: 'Added {name} to {dir}',
    noSettings: 'It has no settings.',
    settings: 'Its settings, for .env:',
    set: 'set     ',
    required: 'required',
    optional: 'optional',
    leftOut: 'It is left out until these are right: {names}',
  },
  'zh-CN': {
    added: '已把 {name} 安装到 {dir}',
    noSettings: '它不需要配置。',
    settings: '配置项（写在 .env 里）：',
    set: '已填',
    required: '必填',
    optional: '可选',
    leftOut: '填好这些配置后它才会启用：{names}',
  },
})

const isUsable = (name: string) =>
  /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,99}$/u.test(name) && !isSkipped(name) && nameOf(name) === name

function entryIn(dir: string): string {
  const items = readdirSync(dir)
  const index = ['index.ts', 'index.js', 'index.mjs'].map((file) => findName(file, items)).find(Boolean)
  if (!index) throw new SetupError('It is no tool folder: it has no index.ts, index.js or index.mjs at its top.')
  return join(dir, index)
}

/** Names only: a value may be a secret. */
function describeSettings(name: string, schema: z.ZodObject | undefined, env: Env): string {
  const speak = speakIn(localeIn(env), strings)
  const settings = listSettings(name, schema)
  if (!settings.length) return speak('noSettings')
  const width = Math.max(...settings.map((setting) => setting.name.length))
  const lines = settings.map(({ name, isRequired, about = '' }) => {
    const state = env[name] ? 'set' : isRequired ? 'required' : 'optional'
    return `  ${name.padEnd(width)}  ${speak(state)}  ${about}`.trimEnd()
  })
  try {
    readSettings(name, schema, env)
  } catch (error) {
    lines.push(speak('leftOut', { names: messageOf(error) }))
  }
  return [speak('settings'), ...lines].join('\n')
}

interface Options {
  name?: string
  force?: boolean
}

/** Only a folder that loads is put in place. */
export async function installTool(written: string, options: Options) {
  const shelf = new Shelf()
  const source = findSource(written)
  const name = options.name ?? source.name
  if (!isUsable(name))
    throw new SetupError(`"${name}" can't be a folder's name. Give one with --name, as in --name my_tool.`)
  if (shelf.find(name) && !options.force)
    throw new SetupError(`${shelf.find(name)} is already installed. Replace it with --force, or give another --name.`)

  const { exports } = await shelf.stage(async (staged) => {
    // Before copying, since a wrong path may be a whole disk.
    if (source.dir) entryIn(source.dir)
    await source.fetch(staged)
    const entry = entryIn(realpathSync(staged))
    await installDependencies(staged, source)
    const version = await loadFolder(entry).catch((error) => {
      const cause = messageOf(error).replaceAll(realpathSync(staged), source.dir ?? name)
      throw new SetupError(`${name} can't be loaded: ${shelf.environment.redact(cause)}`)
    })
    version.release()
    const old = options.force && shelf.find(name)
    if (old) console.log(`The ${old} that was installed is now in ${shelf.retire(old)}`)
    moveFile(staged, join(shelf.dir, name))
    return version
  })
  return { shelf, name, exports }
}

/** `chimein tool add` */
export async function addTool(written: string, options: Options): Promise<void> {
  const { shelf, name, exports } = await installTool(written, options)
  const { values: env } = shelf.environment
  console.log(speakIn(localeIn(env), strings)('added', { name, dir: shelf.dir }))
  console.log(describeSettings(name, exports.settings, env))
}

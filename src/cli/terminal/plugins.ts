import { join } from 'node:path'
import spawn, { type SubprocessError } from 'nano-spawn'
import type { Environment } from '../../config/environment.ts'
import type { Host } from '../../host.ts'
import type { Speak } from '../../text/strings.ts'
import { discover } from '../../toolbox/discover.ts'
import { listSettings } from '../../toolbox/folder-settings.ts'
import { describeProblem, problemStrings } from '../../toolbox/problem.ts'
import { PACKAGE_DIR } from '../package.ts'
import { summaryOf } from '../tool/list.ts'
import { findName, SHIPPED_DIR, Shelf } from '../tool/shelf.ts'
import { findSource } from '../tool/source.ts'
import type { Word } from './strings.ts'

interface Parts {
  host: Host
  environment: Environment
  speak: Speak<Word>
}

const notInstalled = (shelf: Shelf) => [...discover(SHIPPED_DIR).keys()].filter((name) => !shelf.find(name))

/** What may follow each of `/plugins install`, `uninstall` and `info`. */
export function pluginNames() {
  const shelf = new Shelf()
  const install = notInstalled(shelf)
  const uninstall = [...discover(shelf.dir).keys()]
  return { install, uninstall, info: [...uninstall, ...install] }
}

function info({ host, environment, speak }: Parts, typed: string): string {
  const shelf = new Shelf()
  const { toolbox, translate } = host.parts
  const state = toolbox.states().find(({ name }) => name === shelf.find(typed))
  if (!state) {
    const name = findName(typed, notInstalled(shelf))
    if (!name) return speak('noFolder', { name: typed })
    return `${speak('notInstalled', { name })}\n${summaryOf(join(SHIPPED_DIR, name))}`
  }
  const { name, folder, loadProblem } = state
  const problem = folder?.problem ?? loadProblem
  const why = problem && describeProblem(problem, translate(problemStrings)(problem.kind))
  const settings = listSettings(name, folder?.version.exports.settings).map(({ name, isRequired, about = '' }) => {
    const filled = environment.values[name] ? 'set' : isRequired ? 'required' : 'optional'
    return `  ${name} (${speak(filled)}) ${about}`.trimEnd()
  })
  const heading = why ? speak('leftOut', { name, why }) : speak('ready', { name })
  const lines = [heading, summaryOf(join(shelf.dir, name)), discover(shelf.dir).get(name)]
  return [...lines, settings.length && speak('settings'), ...settings].filter(Boolean).join('\n')
}

/** In a process of its own, so that npm, git and the folder's first load can't draw on the screen or stay in the bot. */
async function install(parts: Parts, source: string): Promise<string> {
  const { name } = findSource(source)
  try {
    await spawn(process.execPath, [join(PACKAGE_DIR, 'dist/cli.js'), 'tool', 'add', '--', source], {
      stdin: 'ignore',
      env: { GIT_TERMINAL_PROMPT: '0' },
    })
  } catch (error) {
    return parts.speak('notAdded', { cause: (error as SubprocessError).stderr })
  }
  await parts.host.parts.toolbox.reload(name)
  return `${parts.speak('added', { name })}\n${info(parts, name)}`
}

async function uninstall({ host, speak }: Parts, typed: string): Promise<string> {
  const shelf = new Shelf()
  const name = shelf.find(typed)
  if (!name) return speak('noFolder', { name: typed })
  const dir = shelf.retire(name)
  await host.parts.toolbox.reload(name)
  return speak('removed', { name, dir })
}

/** `/plugins`. It is no Koishi command, so no chat can reach it. */
export async function runPlugins(parts: Parts, words: string, note: (text: string) => void): Promise<void> {
  const { speak } = parts
  const [, verb = '', target] = /^(\S*)\s*["']?(.*?)["']?$/s.exec(words) ?? []
  const action = target && verb.toLowerCase()
  if (action === 'install') {
    note(speak('installing'))
    return note(await install(parts, target as string))
  }
  if (action === 'uninstall') return note(await uninstall(parts, target as string))
  if (action === 'info') return note(info(parts, target as string))
  const names = pluginNames()
  const list = (word: Word, all: string[]) => speak(word, { names: all.join(', ') || speak('none') })
  note([list('installed', names.uninstall), list('shipped', names.install), speak('pluginsUsage')].join('\n'))
}

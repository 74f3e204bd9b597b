import { realpathSync } from 'node:fs'
import { mergeBundles, type OwnedBundle } from '../../agent/offer.ts'
import { messageOf, SetupError } from '../../text/errors.ts'
import { discover } from '../../toolbox/discover.ts'
import { describeProblem } from '../../toolbox/problem.ts'
import type { Version } from '../../toolbox/version.ts'
import { startLog, withoutControls } from '../log.ts'
import { withScratchDir } from '../scratch-data.ts'
import { loadFolder } from './load.ts'
import { Shelf } from './shelf.ts'
import { tryFolder } from './trial.ts'
import { findCompiler, typeErrors } from './types.ts'

interface Report {
  facts: string[]
  faults: string[]
}

/** Joins a bundle to those of the folders before it, as a turn does, so that a clash of names shows. */
function toolsOf(owned: OwnedBundle, earlier: OwnedBundle[]): string {
  earlier.push(owned)
  const offered = [...mergeBundles(earlier).tools].filter(([, { owner }]) => owner === owned.owner)
  return offered.map(([name, { risk }]) => `${name} (${risk})`).join(', ') || 'none'
}

async function run(shelf: Shelf, name: string, entry: string | undefined, bundles: OwnedBundle[]): Promise<Report> {
  const facts: string[] = []
  const faults: string[] = []
  const strays: unknown[] = []
  const noteStray = (error: unknown) => strays.push(error)
  // Never taken off, since a folder's timers and sockets may outlast its check. A stray rejection comes here too.
  process.removeAllListeners('uncaughtException').on('uncaughtException', noteStray)
  let version: Version
  try {
    version = await loadFolder(entry)
  } catch (error) {
    return { facts, faults: [`it can't be loaded: ${messageOf(error)}`] }
  }
  const { problem, place, bundle } = await withScratchDir((dir) => tryFolder(name, version, shelf.environment, dir))
  version.release()
  const { build, jobs = {} } = version.exports
  if (problem) faults.push([place, describeProblem(problem)].filter(Boolean).join(': '))
  else if (bundle) {
    const complain = (fault: string) => void faults.push(fault)
    const owner = { name, complain, run: <Value>(code: () => Value) => code(), toolFailed() {} }
    facts.push(`tools: ${toolsOf({ bundle, owner }, bundles)}`)
  } else if (build) facts.push('tools: none, since build sat out a turn in a group')
  if (Object.keys(jobs).length) facts.push(`jobs: ${Object.keys(jobs).join(', ')}`)
  return { facts, faults: [...faults, ...strays.map((error) => `uncaught error: ${version.describe(error)}`)] }
}

/** `chimein tool check`. It never opens the real database, so a bot may be running. */
export async function checkTools(typed: string | undefined): Promise<void> {
  const shelf = new Shelf()
  const only = typed === undefined ? undefined : shelf.get(typed)
  const folders = [...discover(shelf.dir)].filter(([name]) => !only || name === only)
  if (!folders.length) return console.log(`There are no tool folders in ${shelf.dir}`)
  const { redact } = shelf.environment
  startLog('error', redact)

  const compiler = findCompiler()
  const bundles: OwnedBundle[] = []
  const failed: string[] = []
  for (const [name, found] of folders) {
    // The compilers follow links, and name files by where they really are.
    const entry = found && realpathSync(found)
    const { facts, faults } = await run(shelf, name, entry, bundles)
    if (compiler && entry && /\.ts$/i.test(entry)) {
      const errors = await withScratchDir((dir) => typeErrors(compiler, entry, dir))
      if (errors.length) faults.push(...errors)
      else facts.push('types: no errors')
    }
    if (faults.length) failed.push(name)
    const report = [`${faults.length ? '✗' : '✓'} ${name}`, ...faults, ...facts].join('\n')
    console.log(withoutControls(redact(report)).replaceAll('\n', '\n  '))
  }
  if (!compiler)
    console.log('Types were not checked: TypeScript is not installed here. Run: npm install --save-dev typescript')
  if (failed.length) throw new SetupError(`Failed: ${failed.join(', ')}.`)
}

import { picomatch } from './late-packages.ts'

/** Gives the test whether a name fits any of the globs, in any letter case. `mcp:files` fits `files` too. */
export function matcherOf(globs: string[]): (name: string) => boolean {
  const matches = picomatch()(globs, { nocase: true, dot: true, bash: true })
  return (name) => matches(name) || matches(name.replace(/^(mcp|chimein):/, ''))
}

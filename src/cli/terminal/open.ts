import { resolve } from 'node:path'
import { isInteractive } from '../tty.ts'
import { PlainScreen } from './plain-screen.ts'
import { TERMINAL } from './room.ts'
import type { Screen } from './screen.ts'

/** The library that draws is loaded only where there is a terminal to draw on. */
export async function openScreen(kind: 'flowing' | 'full', dataDir: string): Promise<Screen> {
  if (!isInteractive()) return new PlainScreen()
  return new (await import('./live-screen.ts')).LiveScreen(kind, resolve(dataDir, TERMINAL, 'typed.json'))
}

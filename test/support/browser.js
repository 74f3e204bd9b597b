import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']

/** Starts the Chromium that `CHROMIUM` names, or the one on the PATH. */
export function launchBrowser() {
  const onPath = process.env.PATH.split(delimiter).flatMap((dir) => NAMES.map((name) => join(dir, name)))
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync)
  if (!executablePath) throw new Error('This needs Chromium: install it, or set CHROMIUM to its path.')
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}

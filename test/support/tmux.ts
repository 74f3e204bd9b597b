import { execFileSync, spawnSync } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { resolve } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { Site } from './process.ts'

const CLI = resolve('dist/cli.js')

/** Without it the tests that need a real terminal are skipped. `.ci/run` installs it. */
export const hasTmux = spawnSync('tmux', ['-V']).status === 0

/** The built `chimein` command in a tmux server of its own. When it ends, the window shows `exit CODE`. */
export class Window {
  #socket = randomUUID().slice(0, 8)
  #env: object

  constructor(site: Site, args: string[], { columns = 100, rows = 30, env = {} } = {}) {
    this.#env = {
      PATH: process.env.PATH,
      HOME: site.dir,
      TMPDIR: site.dir,
      TMUX_TMPDIR: site.dir,
      LANG: 'C.UTF-8',
      SHELL: '/bin/sh',
      ...env,
    }
    const command = [
      'sh',
      '-c',
      'trap : INT; "$@"; echo "exit $?"; exec sleep 600',
      'sh',
      process.execPath,
      CLI,
      ...args,
    ]
    const pid = this.#tmux('new-session', '-dPF', '#{pane_pid}', '-x', columns, '-y', rows, '-c', site.dir, ...command)
    // The server ends with its only window.
    onTestFinished(() => void process.kill(-Number(pid), 'SIGKILL'))
  }

  /** What is on show. */
  get text() {
    return this.#tmux('capture-pane', '-p')
  }

  /** With what has scrolled away. */
  get all() {
    return this.#tmux('capture-pane', '-p', '-J', '-S', '-')
  }

  async shows(wanted: string | RegExp) {
    await expect.poll(() => this.text, { interval: 50 }).toMatch(wanted)
    if (process.env.SHOW_WINDOWS) process.stdout.write(`======== ${wanted}\n${this.text.trimEnd()}\n`)
  }

  press(...keys: string[]) {
    this.#tmux('send-keys', ...keys)
  }

  type(text: string) {
    this.#tmux('send-keys', '-l', '--', text)
  }

  enter(text = '') {
    if (text) this.type(text)
    this.press('Enter')
  }

  /** Waits until the wizard's open question is this one, so that no key lands on another. */
  async answer(question: string, text = '', ...keysBefore: string[]) {
    await this.shows(`◆  ${question}`)
    if (keysBefore.length) this.press(...keysBefore)
    this.enter(text)
  }

  resize(columns: number, rows: number) {
    this.#tmux('resize-window', '-x', columns, '-y', rows)
  }

  #tmux(...args: (string | number)[]) {
    const words = ['-u', '-f', '/dev/null', '-L', this.#socket, ...args.map(String)]
    return execFileSync('tmux', words, { env: this.#env, encoding: 'utf8' })
  }
}

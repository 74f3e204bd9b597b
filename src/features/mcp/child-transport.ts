import { existsSync } from 'node:fs'
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js'
import { deserializeMessage, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import type { Launch } from './definition.ts'
import { type ProcessTree, startTree } from './process-tree.ts'

const MOST_MESSAGE_MIB = 32
const LAST_WORDS_MS = 100

/** The SDK's own stdio transport has no way to start a process group, and leaves grandchildren alive. */
export class ChildTransport implements Transport {
  onclose?: () => void
  onerror?: (error: Error) => void
  onmessage?: (message: JSONRPCMessage) => void
  /** Why it closed, if we didn't ask for that. */
  fault?: string
  readonly #launch: Launch & { kind: 'stdio' }
  readonly #onOutput: (text: string) => void
  #tree?: Promise<ProcessTree>
  #closed?: Promise<void>
  #line = ''

  /** `onOutput` gets all that the program writes apart from messages. */
  constructor(launch: Launch & { kind: 'stdio' }, onOutput: (text: string) => void) {
    this.#launch = launch
    this.#onOutput = onOutput
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.#launch
    if (cwd && !existsSync(cwd)) throw new Error(`its cwd, ${cwd}, doesn't exist`)
    this.#tree = startTree(command, args, { env: { ...getDefaultEnvironment(), ...env }, cwd })
    const { child } = await this.#tree.catch((error) => {
      if (error.code !== 'ENOENT') throw error
      const advice = command.includes(' ') ? 'Its arguments go in args' : 'Is it installed, and on the PATH?'
      throw new Error(`there is no program "${command}". ${advice}`)
    })
    for (const emitter of [child, child.stdin, child.stdout, child.stderr]) emitter.on('error', () => {})
    child.stdout.setEncoding('utf8').on('data', (text) => this.#read(text))
    child.stderr.setEncoding('utf8').on('data', this.#onOutput)
    // Not `close`, which a grandchild that holds the pipes would put off for ever.
    child.on('exit', (code, signal) =>
      setTimeout(() => this.#fail(signal ? `it was ended by ${signal}` : `it exited with code ${code}`), LAST_WORDS_MS),
    )
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const tree = await this.#tree
    tree?.child.stdin.write(serializeMessage(message))
  }

  close(): Promise<void> {
    this.#closed ??= Promise.resolve().then(async () => {
      this.onclose?.()
      const tree = await this.#tree?.catch(() => {})
      await tree?.end()
      tree?.child.stdout.destroy()
      tree?.child.stderr.destroy()
    })
    return this.#closed
  }

  #fail(fault: string): void {
    if (!this.#closed) this.fault = fault
    void this.close()
  }

  #read(text: string): void {
    if (this.#closed) return
    const [first, ...others] = text.split('\n')
    const lines = [this.#line + first, ...others]
    this.#line = lines.pop() ?? ''
    for (const line of lines) {
      try {
        this.onmessage?.(deserializeMessage(line))
      } catch {
        this.#onOutput(`${line}\n`)
      }
    }
    if (this.#line.length > MOST_MESSAGE_MIB * 2 ** 20) this.#fail(`it sent a message of over ${MOST_MESSAGE_MIB} MiB`)
  }
}

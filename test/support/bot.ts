import { join } from 'node:path'
import Database from 'better-sqlite3'
import { createTestBot, type TestBotOptions } from 'chimein/testing'
import { onTestFinished, vi } from 'vitest'

/** A test bot that closes with its test. */
export async function startBot(options?: TestBotOptions) {
  const bot = await createTestBot(options)
  onTestFinished(() => bot.close())
  return bot
}

/** The source of a folder with one tool. `run` is the body of `async (input, runtime) => { … }`. */
export function folder(name: string, run = "return 'ran'", { top = '', fields = '', bundle = '', inBuild = '' } = {}) {
  return `import { h, tool, z } from 'chimein'
${top}
export async function build(ctx) {
  ${inBuild}
  const schema = z.object({ text: z.string().optional() })
  const it = tool(async (input, runtime) => { ${run} }, { name: '${name}', description: 'A test tool.', schema, ${fields} })
  return { name: '${name}', tools: [it], prompt: 'About ${name}.', ${bundle} }
}`
}

/** Runs SQL on a second connection. It must wait without blocking, since the bot frees the lock on this very thread. */
export async function writeBeside({ dataDir }: { dataDir: string }, sql: string, ...params: unknown[]) {
  const db = new Database(join(dataDir, 'chimein.db'), { timeout: 0 })
  onTestFinished(() => void db.close())
  await vi.waitFor(() => db.prepare(sql).run(...params), { timeout: 20_000, interval: 5 })
  return db
}

export const texts = (messages: { text: string }[]) => messages.map(({ text }) => text)

/** A promise that a test resolves by hand. */
export function latch<Value = void>() {
  let open!: (value: Value) => void
  const opened = new Promise<Value>((resolve) => {
    open = resolve
  })
  return { open, opened }
}

export const never = () => new Promise<never>(() => {})

import type { Settings } from '../config/schema.ts'
import { Logger } from '../sdk/koishi.ts'

type Target = (typeof Logger.targets)[number]

const LEVELS = { error: Logger.ERROR, info: Logger.INFO, debug: Logger.DEBUG }

/** Members' text reaches logs and the terminal, and must not drive the terminal. */
export const withoutControls = (text: string): string => text.replace(/(?![\n\t])\p{Cc}/gu, '')

/** Sends the log to `targets` while `work` runs. */
export async function loggingTo<Value>(targets: Target[], work: () => Promise<Value>): Promise<Value> {
  const before = Logger.targets
  Logger.targets = targets
  try {
    return await work()
  } finally {
    Logger.targets = before
  }
}

/** Sends all logs, Koishi's and the folders' too, to standard error without secrets. */
export function startLog(
  level: Settings['LOG_LEVEL'],
  redact: (text: string) => string,
  format: Settings['LOG_FORMAT'] = 'text',
): void {
  Logger.levels.base = LEVELS[level]
  const write = (line: string) => process.stderr.write(`${withoutControls(line)}\n`)
  const asText: Target = { showTime: 'yyyy-MM-dd hh:mm:ss', print: (text) => write(redact(text)) }
  const asJson: Target = {
    record({ timestamp, type, name, content }) {
      const level = type === 'success' ? 'info' : type
      // Hidden before it is escaped, or a secret with a quote in it would be missed.
      write(JSON.stringify({ time: new Date(timestamp), level, name, message: redact(content) }))
    },
  }
  Logger.targets = [format === 'json' ? asJson : asText]
  // A closed pipe would otherwise raise an error for each line that reports the one before.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
}

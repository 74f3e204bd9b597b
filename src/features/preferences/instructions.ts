import { join } from 'node:path'
import { followTextFile } from '../../files/watch.ts'
import type { Logger } from '../../sdk/koishi.ts'
import { SetupError } from '../../text/errors.ts'

const MOST_CHARACTERS = 20_000

/** `data/BOT.md`: the operator's instructions for all chats, as last saved. */
export function followInstructions(dataDir: string, logger: Logger) {
  const file = join(dataDir, 'BOT.md')
  let text = ''
  const stop = followTextFile(file, logger, (content) => {
    if (content.length > MOST_CHARACTERS)
      throw new SetupError(`${file} is longer than ${MOST_CHARACTERS} characters, and every prompt would carry it.`)
    text = content.replace(/\r\n?/g, '\n').trim()
  })
  return { current: () => text, stop }
}

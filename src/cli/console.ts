import { existsSync } from 'node:fs'
import { LinkFiles } from '../console/link.ts'
import { isInUse } from '../store/lock.ts'
import { SetupError } from '../text/errors.ts'
import { defineStrings } from '../text/strings.ts'
import { findDataDir } from './environment.ts'
import { speakToOperator } from './speak.ts'

const strings = defineStrings('link', {
  en: {
    renewed: 'The token is new, and every browser is signed out.',
    noBot: 'No bot is running on {dataDir}. Start it with: chimein start',
    noConsole:
      'The bot runs without its console. `chimein start` serves it, unless CONSOLE is false or the port is taken.',
  },
  'zh-CN': {
    renewed: '令牌已更换，所有浏览器都已退出登录。',
    noBot: '{dataDir} 上没有正在运行的机器人。启动它：chimein start',
    noConsole: '机器人正在运行，但没有开启控制台。chimein start 会开启它，除非 CONSOLE 为 false 或端口已被占用。',
  },
})

/** `chimein console`. The token is in the link's fragment, which browsers send to no server or proxy. */
export function printLink({ reset }: { reset?: boolean }): void {
  const speak = speakToOperator(strings)
  const dataDir = findDataDir()
  const files = new LinkFiles(dataDir)
  if (reset && existsSync(dataDir)) {
    files.renewToken()
    console.error(speak('renewed'))
  }
  if (!isInUse(dataDir)) throw new SetupError(speak('noBot', { dataDir }))
  if (!files.address) throw new SetupError(speak('noConsole'))
  console.log(`${files.address}#token=${files.token()}`)
}

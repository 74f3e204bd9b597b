import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { log } from '@clack/prompts'
import type { z } from 'zod'
import { isSecretName } from '../../config/secrets.ts'
import type { Locale } from '../../sdk/context.ts'
import { messageOf } from '../../text/errors.ts'
import { discover } from '../../toolbox/discover.ts'
import { listSettings, readSettings } from '../../toolbox/folder-settings.ts'
import { checkFolder } from '../checks/folders.ts'
import { summaryOf } from '../tool/list.ts'
import { loadFolder } from '../tool/load.ts'
import { SHIPPED_DIR, Shelf } from '../tool/shelf.ts'
import type { Interview } from './interview.ts'

/** Short enough for one row. A folder that isn't here gets its README's first sentence. */
const BLURBS: Record<string, Record<Locale, string>> = {
  annual_report: { en: "a member's year as a picture", 'zh-CN': '把成员在群里的一年画成一张图' },
  echo: { en: 'an example: the smallest tool', 'zh-CN': '示例：最小的工具' },
  find_femboy: { en: 'a party game that draws a recent speaker', 'zh-CN': '群游戏：从最近发言的人里随机抽一位' },
  gpt_image_agent: { en: 'draws and edits pictures', 'zh-CN': '在后台画图、改图' },
  group_admin: { en: 'mutes, recalls and reacts on request', 'zh-CN': '禁言、撤回等群管理操作' },
  scheduled_tasks: { en: 'reminders and recurring tasks', 'zh-CN': '定时提醒和定时任务' },
  tarot: { en: 'an example: a full plugin', 'zh-CN': '示例：塔罗牌，一个完整的插件' },
  voice: { en: 'sends voice messages', 'zh-CN': '发送语音' },
  web_search: { en: 'searches the web and reads pages', 'zh-CN': '联网搜索、阅读网页' },
}

function complaintsOf({ environment }: Interview, name: string, schema: z.ZodObject | undefined): string {
  try {
    readSettings(name, schema, environment.values)
    return ''
  } catch (error) {
    return messageOf(error)
  }
}

const isConnection = (setting: string) => isSecretName(setting) || setting.endsWith('_URL')

/** Asks for what a folder can't do without, and for its addresses and keys. One that is installed and content is left alone. */
async function askSettings(interview: Interview, name: string, entry: string, isNew: boolean): Promise<void> {
  const version = await loadFolder(entry).catch(() => undefined)
  version?.release()
  const schema = version?.exports.settings
  const connects = listSettings(name, schema).some((setting) => isConnection(setting.name))
  if (!complaintsOf(interview, name, schema) && !(isNew && connects)) return
  log.info(interview.speak('folderSettings', { name }))
  const asked = new Set<string>()
  await interview.settle({
    async ask() {
      for (const { name: setting, isRequired, about } of listSettings(name, schema)) {
        const isAmiss = complaintsOf(interview, name, schema).split(/\W+/).includes(setting)
        if (!isRequired && !isAmiss && !isConnection(setting) && !asked.has(setting)) continue
        asked.add(setting)
        // Never needed here, or someone without it at hand could only leave the wizard.
        await interview.askFor(setting, [setting, about].filter(Boolean).join(': '), { fallback: '' })
      }
    },
    check: async () => [(await checkFolder(interview.checkup(/^$/), name, entry)).finding],
  })
}

/** Gives the shipped folders to install. */
export async function askTools(interview: Interview): Promise<string[]> {
  const installed = discover(new Shelf().dir)
  const shipped = discover(SHIPPED_DIR)
  const width = Math.max(...[...shipped.keys()].map((name) => name.length))
  const options = [...shipped.keys()]
    .filter((name) => !installed.has(name))
    .map((value) => ({
      value,
      label: `${value.padEnd(width)}  ${BLURBS[value]?.[interview.locale] ?? summaryOf(join(SHIPPED_DIR, value))}`,
    }))
  const chosen = options.length ? await interview.asker.tick(interview.speak('tools'), options) : []
  for (const [name, entry] of [...installed, ...[...shipped].filter(([name]) => chosen.includes(name))])
    if (entry) await askSettings(interview, name, realpathSync(entry), chosen.includes(name))
  return chosen
}

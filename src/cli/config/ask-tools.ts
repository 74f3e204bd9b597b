import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { log } from '@clack/prompts'
import type { z } from 'zod'
import { isSecretName } from '../../config/secrets.ts'
import { messageOf } from '../../text/errors.ts'
import { discover } from '../../toolbox/discover.ts'
import { listSettings, readSettings } from '../../toolbox/folder-settings.ts'
import { checkFolder } from '../checks/folders.ts'
import { summaryOf } from '../tool/list.ts'
import { loadFolder } from '../tool/load.ts'
import { SHIPPED_DIR, Shelf } from '../tool/shelf.ts'
import type { Interview } from './interview.ts'

const IN_CHINESE: Record<string, string> = {
  annual_report: '把成员在群里的一年画成一张图',
  echo: '示例：最小的工具',
  find_femboy: '群游戏：从最近发言的人里随机抽一位',
  gpt_image_agent: '在后台画图、改图',
  group_admin: '禁言、撤回等群管理操作',
  scheduled_tasks: '定时提醒和定时任务',
  tarot: '示例：塔罗牌，一个完整的插件',
  voice: '发送语音',
  web_search: '联网搜索、阅读网页',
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
  const [installed, shipped] = [discover(new Shelf().dir), discover(SHIPPED_DIR)]
  const width = Math.max(...[...shipped.keys()].map((name) => name.length))
  const options = [...shipped.keys()]
    .filter((name) => !installed.has(name))
    .map((value) => ({
      value,
      label: `${value.padEnd(width)}  ${(interview.locale === 'zh-CN' && IN_CHINESE[value]) || summaryOf(join(SHIPPED_DIR, value))}`,
    }))
  const chosen = options.length ? await interview.asker.tick(interview.speak('tools'), options) : []
  for (const [name, entry] of [...installed, ...[...shipped].filter(([name]) => chosen.includes(name))])
    if (entry) await askSettings(interview, name, realpathSync(entry), chosen.includes(name))
  return chosen
}

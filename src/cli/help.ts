import type { Command } from 'commander'
import { EnvFile } from './env-file.ts'

const TITLES: Record<string, string> = {
  'Usage:': '用法：',
  'Arguments:': '参数：',
  'Options:': '选项：',
  'Commands:': '命令：',
}

/** By command, and then by its argument or option. An option's name alone holds for every command. */
const CHINESE: Record<string, string> = {
  '': '让 AI 成员加入群聊。',
  folder: '自带命令的工具文件夹',
  words: '它的命令及参数',
  '--version': '显示版本号',
  '--offline': '使用离线模型，不需要密钥',
  '--scratch': '使用临时数据目录，工具相同；机器人运行时也可以用',
  '--force': '替换同名的已安装项，旧的保留在 .removed 里',
  start: '按 ./.env 的配置运行机器人',
  config: '配置平台、模型和工具：向导，或供脚本使用的参数',
  'config --platform': '添加 onebot、telegram、discord、zapry 或已安装的适配器',
  'config --endpoint': '该平台的地址',
  'config --token': '该平台的令牌',
  'config --self-id': '机器人的 QQ 号；不填则向 OneBot 端查询',
  'config --provider': '模型的协议或厂商',
  'config --base-url': '模型的地址',
  'config --api-key': '模型的密钥',
  'config --model': '模型名称',
  'config --timezone': '时区，例如 Asia/Shanghai',
  'config --lang': 'en 或 zh-CN',
  'config --superuser': '添加超级用户',
  'config --tools': '安装这些自带的文件夹，用逗号分隔',
  'config --set': '任意配置项；只写 NAME 则取同名环境变量的值',
  'config --no-check': '不测试连接，直接保存',
  doctor: '检查配置、数据库、模型、平台、工具文件夹和 MCP 服务器',
  chat: '在终端里和机器人聊天，不连接任何平台',
  tui: '同上，全屏显示，并带有活动、额度和审批',
  console: '显示网页控制台的链接',
  'console --reset': '更换令牌，所有浏览器都会退出登录',
  tool: '管理 data/tools 里的工具文件夹',
  'tool new': '生成一个可以直接运行的工具文件夹',
  'tool new name': '字母、数字、_ 和 -',
  'tool add': '安装工具文件夹及其依赖，并显示它的配置项',
  'tool add source': '自带文件夹的名字、路径，或 git 地址（可带 #分支 或 #标签）',
  'tool add --name': '用另一个名字安装',
  'tool remove': '把工具文件夹移到 data/tools/.removed，它存储的数据仍会保留',
  'tool list': '列出已安装的和自带的文件夹',
  'tool check': '加载、试运行工具文件夹并检查类型，不接触真实数据',
  'tool check name': '某个文件夹；不填则检查全部',
  export: '把一个会话的历史和记忆导出为 JSON Lines；不填会话则列出全部会话',
  'export chat': '列表里的会话 id，或群号',
  'export file': '新文件；不填则写到标准输出',
  import: '导入 JSON Lines 文件里的消息和记忆，要么全部成功，要么不做改动',
  'import --chat': '导入到这个会话，而不是文件里写的那个',
  backup: '备份数据库，机器人运行时也可以',
  'backup path': '新文件或目录；默认是 data/backups',
  skill: '管理 data/skills 里的技能',
  'skill add': '安装某个目录或仓库里的技能',
  'skill add source': '路径、git 地址（可带 #分支 或 #标签），或 GitHub 上某个目录的网址',
  'skill add names': '只安装这些技能；不填则安装全部',
  'skill remove': '把技能移到 data/skills/.removed',
  'skill list': '列出已安装的和未能启用的技能',
  superuser: '添加、列出和移除超级用户，机器人运行时也可以',
  'superuser code': '生成一次性验证码，把它发给机器人的人即成为超级用户',
  'superuser list': '列出超级用户及其来源',
  'superuser remove': '撤销通过验证码获得的超级用户身份',
  'superuser remove name': '平台:用户 id，与列表中一致',
}

function translate(command: Command, path: string): void {
  const below = (name: string) => `${path} ${name}`.trim()
  command.description(CHINESE[path] ?? command.description()).helpOption('-h, --help', '显示帮助')
  command.configureHelp({ styleTitle: (title) => TITLES[title] ?? title })
  for (const argument of command.registeredArguments)
    argument.description = CHINESE[below(argument.name())] ?? argument.description
  for (const option of command.options) {
    const { long = '' } = option
    option.description = CHINESE[below(long)] ?? CHINESE[long] ?? option.description
  }
  if (command.commands.length) command.helpCommand('help [command]', '显示某个命令的帮助')
  for (const inner of command.commands) translate(inner, below(inner.name()))
}

/** Puts the help in the operator's language. It leaves the settings schema unloaded, to answer at once. */
export function localiseHelp(program: Command): void {
  let written: string | undefined
  try {
    written = new EnvFile().read().BOT_LOCALE?.trim()
  } catch {
    // Help is needed most when `.env` can't be read.
  }
  if (/^zh/i.test(written || Intl.DateTimeFormat().resolvedOptions().locale)) translate(program, '')
}

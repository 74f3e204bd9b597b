import { isDirect } from '../../history/chats.ts'
import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Toolbox } from '../../toolbox/toolbox.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import type { McpServers } from './servers.ts'
import { mayUse, type ServerState } from './state.ts'

const strings = defineStrings('mcp', {
  en: {
    none: 'No MCP servers yet. My operator can name some in data/mcp.json.',
    ready: '✓ {name}: connected, {count} of {listed} tools, for {access}',
    connecting: '… {name}: connecting',
    down: '✗ {name}: down, and I keep trying',
    invalid: '✗ {name}: its entry has a fault',
    off: '– {name}: switched off',
    private: 'superusers in direct messages and the terminal',
    superusers: 'superusers',
    everyone: 'everyone',
    unreadable: "✗ data/mcp.json can't be read, so the last good version, if any, is in force",
    unknown: 'There is no MCP server named {name}. {prefix}mcp lists them.',
    superusersOnly: 'Only a superuser can restart a server.',
    restarting: 'Restarting {name}.',
  },
  'zh-CN': {
    none: '还没有 MCP 服务器。运营者可以在 data/mcp.json 中添加。',
    ready: '✓ {name}：已连接，启用 {count}/{listed} 个工具，供{access}使用',
    connecting: '… {name}：正在连接',
    down: '✗ {name}：无法连接，会继续重试',
    invalid: '✗ {name}：配置有误',
    off: '– {name}：已关闭',
    private: '超级用户在私聊和终端中',
    superusers: '超级用户',
    everyone: '所有人',
    unreadable: '✗ 无法读取 data/mcp.json；如有上一个可用版本，则继续沿用',
    unknown: '没有名为 {name} 的 MCP 服务器。发送 {prefix}mcp 可以查看列表。',
    superusersOnly: '只有超级用户可以重启服务器。',
    restarting: '正在重启 {name}。',
  },
})

export function mcpCommand(servers: McpServers, toolbox: Toolbox, translate: Translator): CommandSpec {
  const speak = translate(strings)
  const withDetails = ({ role }: Caller, line: string, details: (string | undefined)[]) =>
    [line, ...details.flatMap((detail) => (detail && role === 'superuser' ? `  ${oneLine(detail, 600)}` : []))].join(
      '\n',
    )

  function describe(caller: Caller, { name, status, tools, listed, access = 'private', ...state }: ServerState) {
    const line = speak(status, { name: oneLine(name, 64), count: tools.length, listed, access: speak(access) })
    return withDetails(caller, line, [state.problem, ...state.warnings])
  }

  function describeTools(caller: Caller, state: ServerState): string {
    const { role, chat } = caller
    const maySee = mayUse(state.access ?? 'private', { role, platform: chat.platform, isDirect: isDirect(chat) })
    const tools = maySee || role === 'superuser' ? state.tools : []
    return [describe(caller, state), ...tools.map(({ name, risk }) => `${oneLine(name, 100)} (${risk})`)].join('\n')
  }

  return {
    name: 'mcp',
    about: {
      en: "Show the MCP servers' state, or one server's tools",
      'zh-CN': '查看 MCP 服务器的状态或某个服务器的工具',
    },
    async run(caller, words) {
      await toolbox.ready()
      const states = servers.states()
      if (!words.length) {
        const file = servers.fileProblem ? [withDetails(caller, speak('unreadable'), [servers.fileProblem])] : []
        return [...file, ...states.map((state) => describe(caller, state))].join('\n') || speak('none')
      }
      const isRestart = words.length > 1 && words[0]?.toLowerCase() === 'restart'
      const typed = words.slice(Number(isRestart)).join(' ')
      const state = states.find(({ name }) => name.toLowerCase() === typed.toLowerCase())
      if (!state) return speak('unknown', { name: oneLine(typed, 40) })
      if (!isRestart || !state.transport) return describeTools(caller, state)
      if (caller.role !== 'superuser') return speak('superusersOnly')
      await servers.restart(state.name)
      return speak('restarting', { name: state.name })
    },
  }
}

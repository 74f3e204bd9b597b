import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import type { Preferences } from '../preferences/preferences.ts'
import { type Agents, findAgent } from './agents.ts'
import type { Agent } from './definition.ts'
import { EVERY_SUBAGENT, type SubagentModels } from './models.ts'
import type { Supervisor } from './supervisor.ts'

const MOST_RUNS = 15

export const agentStrings = defineStrings('agents', {
  en: {
    none: 'No agents yet. My operator can write some in data/agents.',
    personas: 'Personas, which an admin chooses with {prefix}agent NAME:',
    subagents: 'Subagents, to which I can hand tasks:',
    broken: '✗ {path}: {problem}',
    plain: 'I have no persona here. {prefix}agents lists them.',
    current: 'My persona here is {name}. {prefix}agent default ends that.',
    adminsOnly: 'Only an admin can change my persona.',
    noPersona: 'There is no persona named {name}. {prefix}agents lists them.',
    noRuns: 'No subagent has run here lately.',
    running: 'running',
    waiting: 'waiting for approval',
    stalled: 'ended: stalled',
    looping: 'ended: looping on one call',
    done: 'done',
    failed: 'failed',
    stopped: 'stopped',
    model: '{name}: {model}',
    chatsModel: "the chat's model",
    howToPick: 'Superusers: {prefix}subagent NAME|default MODEL. "default" as the model undoes that.',
    superusersOnly: "Only a superuser can choose a subagent's model.",
    noSubagent: 'There is no subagent named {name}. {prefix}agents lists them.',
    noProfile: "No profile has that name or that model, so each chat's provider will be asked for it.",
  },
  'zh-CN': {
    none: '还没有智能体。运营者可以把它们写在 data/agents 里。',
    personas: '人设（管理员发送 {prefix}agent 名称 选用）：',
    subagents: '子智能体（我可以把任务交给它们）：',
    broken: '✗ {path}：{problem}',
    plain: '我在这里没有选用人设。发送 {prefix}agents 可以查看列表。',
    current: '我在这里的人设是 {name}。发送 {prefix}agent default 可以取消。',
    adminsOnly: '只有管理员可以更换我的人设。',
    noPersona: '没有名为 {name} 的人设。发送 {prefix}agents 可以查看列表。',
    noRuns: '这里最近没有运行过子智能体。',
    running: '运行中',
    waiting: '等待批准',
    stalled: '已终止：卡住',
    looping: '已终止：反复调用同一工具',
    done: '已完成',
    failed: '失败',
    stopped: '已停止',
    model: '{name}：{model}',
    chatsModel: '会话的模型',
    howToPick: '超级用户：{prefix}subagent 名称|default 模型。模型填 default 可恢复默认。',
    superusersOnly: '只有超级用户可以选择子智能体的模型。',
    noSubagent: '没有名为 {name} 的子智能体。发送 {prefix}agents 可以查看列表。',
    noProfile: '没有配置使用这个名称或模型，因此会向各会话的服务商请求该模型。',
  },
})

interface Parts {
  agents: Agents
  models: SubagentModels
  supervisor: Supervisor
  preferences: Preferences
  isConfigured(model: string): boolean
}

export function agentCommands(parts: Parts, translate: Translator): CommandSpec[] {
  const { agents, models, supervisor, preferences, isConfigured } = parts
  const speak = translate(agentStrings)

  function list({ chat, role }: Caller): string {
    const chosen = agents.personaIn(chat)
    const section = (title: 'personas' | 'subagents', shown: Agent[]) =>
      shown.flatMap(({ name, description }, index) => [
        ...(index ? [] : [speak(title)]),
        `${title === 'personas' && name === chosen?.name ? '✓' : '·'} ${name}${description && `: ${oneLine(description, 100)}`}`,
      ])
    const problems = agents.files.flatMap(({ path, problem }) =>
      problem && role === 'superuser' ? speak('broken', { path, problem: oneLine(problem, 300) }) : [],
    )
    const lines = [...section('personas', agents.personas()), ...section('subagents', agents.subagents()), ...problems]
    return lines.join('\n') || speak('none')
  }

  function choosePersona({ chat, role }: Caller, words: string[]): string {
    const wish = words.join('-')
    if (wish) {
      if (role === 'member') return speak('adminsOnly')
      const persona = findAgent(agents.personas(), wish)
      if (!persona && wish.toLowerCase() !== 'default') return speak('noPersona', { name: oneLine(wish, 40) })
      preferences.change(chat, { agent: persona?.name })
    }
    const name = agents.personaIn(chat)?.name
    return name ? speak('current', { name }) : speak('plain')
  }

  function listRuns({ chat }: Caller): string {
    const lines = supervisor
      .list(chat)
      .slice(0, MOST_RUNS)
      .map(({ id, name, state, userName, task }) =>
        [id, name, speak(state), oneLine(userName, 20), oneLine(task, 60)].filter(Boolean).join(' · '),
      )
    return lines.join('\n') || speak('noRuns')
  }

  function chooseModel({ role }: Caller, [wish, model]: string[]): string {
    const modelLines = () =>
      agents
        .subagents()
        .map((agent) => speak('model', { name: agent.name, model: models.of(agent) ?? speak('chatsModel') }))
    if (!wish || !model) return [...modelLines(), speak('howToPick')].join('\n')
    if (role !== 'superuser') return speak('superusersOnly')
    const name = wish.toLowerCase() === EVERY_SUBAGENT ? EVERY_SUBAGENT : findAgent(agents.subagents(), wish)?.name
    if (!name) return speak('noSubagent', { name: oneLine(wish, 40) })
    const picked = model.toLowerCase() === 'default' ? undefined : model
    models.set(name, picked)
    return (
      [...modelLines(), ...(picked && !isConfigured(picked) ? [speak('noProfile')] : [])].join('\n') || speak('none')
    )
  }

  return [
    { name: 'agents', about: { en: 'List my personas and subagents', 'zh-CN': '列出人设和子智能体' }, run: list },
    {
      name: 'agent',
      about: { en: '[name]: show my persona here, or switch it', 'zh-CN': '[名称]：查看或更换我在这里的人设' },
      run: choosePersona,
    },
    {
      name: 'subagents',
      about: { en: 'Show what subagents are doing here', 'zh-CN': '查看子智能体在这里的运行情况' },
      run: listRuns,
    },
    {
      name: 'subagent',
      about: {
        en: "NAME|default MODEL: choose a subagent's model (superusers)",
        'zh-CN': '名称|default 模型：选择子智能体的模型（超级用户）',
      },
      run: chooseModel,
    },
  ]
}

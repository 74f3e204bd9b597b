import type { Messages, StoredMessage } from '../../history/messages.ts'
import type { Store } from '../../store/store.ts'
import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import { flatten, type LocalTraces, type StoredSpan, usageOf } from './local.ts'
import { Verdicts } from './verdicts.ts'

const strings = defineStrings('why', {
  en: {
    adminsOnly: 'Only an admin can ask why.',
    nothing: 'I have no record of that message.',
    time: 'Time: {seconds} s',
    model: 'Model: {names}, {calls} call(s), {input} tokens in ({cached} cached) and {output} out',
    cost: 'Cost: {cost}',
    tools: 'Tools: {list}',
    checks: 'Checks: {list}',
    failure: 'Failed: {error}',
  },
  'zh-CN': {
    adminsOnly: '只有管理员可以查看原因。',
    nothing: '我没有这条消息的记录。',
    time: '耗时：{seconds} 秒',
    model: '模型：{names}，调用 {calls} 次，输入 {input} token（缓存 {cached}），输出 {output}',
    cost: '费用：{cost}',
    tools: '工具：{list}',
    checks: '检查：{list}',
    failure: '失败：{error}',
  },
})

const seconds = (ms = 0) => (ms / 1000).toFixed(1)

export function whyCommand(
  parts: { store: Store; messages: Messages; traces: LocalTraces },
  translate: Translator,
): CommandSpec {
  const { store, messages, traces } = parts
  const speak = translate(strings)
  const verdicts = new Verdicts(store, translate)

  function subjectOf({ chat, message }: Caller): StoredMessage | undefined {
    const quote = messages.quotedBy(chat, message)
    if (quote) return messages.byPlatformId(chat, quote.id)
    return store.get(
      "SELECT * FROM messages WHERE chat = ? AND kind IN ('member', 'bot', 'blocked') ORDER BY seq DESC",
      chat.id,
    )
  }

  function details(trace: StoredSpan, showsErrors: boolean): string[] {
    const spans = flatten(trace)
    const of = (kind: StoredSpan['kind']) => spans.filter((span) => span.kind === kind)
    const listed = (list: StoredSpan[]) =>
      list
        .map(({ name, facts, ms }) => `${oneLine(name, 40)} (${facts['chimein.status'] ?? '…'}, ${seconds(ms)} s)`)
        .join(', ')
    const usage = usageOf(trace)
    const checks = of('guardrail').filter(({ facts }) => facts['chimein.status'] !== 'pass')
    const error = spans.findLast((span) => span.error)?.error
    return [
      trace.ms !== undefined && speak('time', { seconds: seconds(trace.ms) }),
      usage.calls > 0 && speak('model', usage),
      usage.cost > 0 && speak('cost', { cost: Number(usage.cost.toPrecision(3)) }),
      of('tool').length > 0 && speak('tools', { list: listed(of('tool')) }),
      checks.length > 0 && speak('checks', { list: listed(checks) }),
      showsErrors && error !== undefined && speak('failure', { error }),
    ].filter((line) => line !== false)
  }

  return {
    name: 'why',
    about: {
      en: 'Explain what I did about the quoted or last message (admins)',
      'zh-CN': '解释我为何回答或忽略被引用的（或最近一条）消息（管理员）',
    },
    run(caller) {
      if (caller.role === 'member') return speak('adminsOnly')
      const subject = subjectOf(caller)
      if (!subject) return speak('nothing')
      const trace = traces.about(caller.chat, subject.seq)
      const head = `${oneLine(subject.userName, 20)}: ${subject.kind === 'blocked' ? '…' : oneLine(subject.text, 40)}`
      return [
        head,
        verdicts.onMessage(caller.chat, subject, trace),
        ...(trace ? details(trace, caller.role === 'superuser') : []),
      ].join('\n')
    },
  }
}

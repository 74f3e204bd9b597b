import type { Chat } from '../../history/chats.ts'
import type { StoredMessage } from '../../history/messages.ts'
import type { Store } from '../../store/store.ts'
import { defineStrings, type Speak, type Translator } from '../../text/strings.ts'
import type { StoredSpan } from './local.ts'

const strings = defineStrings('verdict', {
  en: {
    notAddressed: "I kept silent: it didn't mention me, reply to me or start with my name.",
    command: 'That was a command, or my reply to one.',
    noTrace: 'That is mine, but I no longer have a trace of how it came about.',
    running: 'I am still working on it.',
    waiting: "I am waiting for a superuser's approval.",
    answered: 'I answered, because it was addressed to me.',
    merged: 'I took it into my answer to the message before it.',
    'follow-up': 'I answered, because its author was still talking to me.',
    remark: 'Nobody asked: I chose to join in.',
    task: 'I sent it for a task: {name}.',
    held: 'I kept silent, because {rule}.',
    notice: 'I gave only a notice, because {rule}.',
    cancelled: 'I dropped it, because {rule}.',
    delegated: 'I did this for a task, which a tool, job, trigger, goal or another turn gave me.',
  },
  'zh-CN': {
    notAddressed: '我没有出声：它没有@我、没有回复我，也不是以我的名字开头。',
    command: '那是一条指令，或我对指令的回复。',
    noTrace: '这是我发的，但它的追踪记录已经不在了。',
    running: '我还在处理这条消息。',
    waiting: '我在等超级用户批准。',
    answered: '这条消息是对我说的，所以我回答了。',
    merged: '我把它并入了对前一条消息的回答。',
    'follow-up': '发送者还在和我对话，所以我回答了。',
    remark: '没有人叫我，是我主动接的话。',
    task: '这是我执行任务时发的：{name}。',
    held: '我没有出声，因为{rule}。',
    notice: '我只发了一条提示，因为{rule}。',
    cancelled: '我放弃了回答，因为{rule}。',
    delegated: '这是工具、定时任务、触发器、目标或另一个回合交给我的任务。',
  },
})

const rules = defineStrings('rule', {
  en: {
    off: 'I was switched off here',
    old: 'it reached me over 10 minutes late',
    long: 'it was too long',
    busy: 'too many questions were waiting',
    rate: 'its author was asking too fast',
    muted: 'I was muted here',
    loop: 'it looked like another bot answering me',
    budget: "the day's budget was spent",
    intercepted: "a folder's middleware took it",
    'input check': 'a check blocked the question',
    'output check': 'a check blocked my answer',
    filtered: "the model's provider refused it",
    'not allowed': 'I may no longer serve its author here',
    silent: 'I had nothing to add',
    'not addressed': 'it was not meant for me',
    'moved on': 'the talk had moved on',
    repeat: 'I would have repeated myself',
    stopped: 'someone stopped me',
    recalled: 'it was recalled',
    timeout: 'it took too long',
    failed: 'the model failed',
    empty: 'the model said nothing',
    limit: 'the steps ran out',
    expired: 'I was down for too long',
    crashed: 'I crashed over it several times',
    abandoned: 'the program that asked had ended',
    stalled: 'it made no progress',
    looping: 'it kept making the same tool call',
    orphaned: 'the turn that wanted it had ended',
    'agent gone': 'its subagent is no longer there',
    'goal cleared': 'its goal was cleared',
  },
  'zh-CN': {
    off: '当时我在这里是关闭的',
    old: '它晚了 10 分钟以上才送到',
    long: '消息太长',
    busy: '排队的问题太多',
    rate: '发送者问得太快',
    muted: '当时我被禁言了',
    loop: '它看起来是另一个机器人在回应我',
    budget: '当天的预算已用完',
    intercepted: '某个文件夹的中间件拦截了它',
    'input check': '问题没有通过检查',
    'output check': '回答没有通过检查',
    filtered: '模型服务商拒绝了它',
    'not allowed': '我已不能在这里为发送者服务',
    silent: '我没有什么可补充的',
    'not addressed': '它不是对我说的',
    'moved on': '话题已经过去了',
    repeat: '那样会重复我说过的话',
    stopped: '有人叫停了',
    recalled: '它被撤回了',
    timeout: '处理超时',
    failed: '模型调用失败',
    empty: '模型没有给出内容',
    limit: '步骤用完了',
    expired: '我离线太久',
    crashed: '处理它时我多次崩溃',
    abandoned: '发起它的程序已经结束',
    stalled: '它没有进展',
    looping: '它在反复调用同一个工具',
    orphaned: '发起它的回合已经结束',
    'agent gone': '它的子智能体已不存在',
    'goal cleared': '它的目标已被清除',
  },
})

interface Ended {
  requestId: string
  origin: string
  /** Null while it runs. */
  outcome: string | null
}

/** Why the bot spoke or kept silent, in one sentence. */
export class Verdicts {
  readonly #store: Store
  readonly #speak: Speak<keyof typeof strings.en>
  readonly #speakRule: Speak<keyof typeof rules.en>

  constructor(store: Store, translate: Translator) {
    this.#store = store
    this.#speak = translate(strings)
    this.#speakRule = translate(rules)
  }

  /** Whether it, or a subagent within it, waits for an approval. */
  isWaiting({ requestId, outcome }: Ended): boolean {
    const sql = 'SELECT 1 FROM approvals WHERE ending IS NULL AND instr(requestId, ?) = 1'
    return outcome === null && Boolean(this.#store.get(sql, requestId))
  }

  onTurn(turn: Ended): string {
    if (this.isWaiting(turn)) return this.#speak('waiting')
    const { origin, outcome } = turn
    const [ending, rule = ''] = outcome?.split(': ') ?? ['running']
    if (ending === 'answered' && (origin === 'follow-up' || origin === 'remark')) return this.#speak(origin)
    if (ending === 'answered' && origin !== 'message' && origin !== 'program') return this.#speak('delegated')
    return this.#speak(ending as 'held', { rule: rule in rules.en ? this.#speakRule(rule as 'off') : rule })
  }

  /** `trace` is the one that the message started, or that sent it. */
  onMessage(chat: Chat, { seq, kind }: Pick<StoredMessage, 'seq' | 'kind'>, trace?: StoredSpan): string {
    if (trace && trace.facts.askedAt === undefined) return this.#speak('task', { name: trace.name })
    const turn = this.#store.get<Ended>(
      'SELECT requestId, outcome, origin FROM turns WHERE chat = ? AND askedAt = ?',
      chat.id,
      trace?.facts.askedAt ?? seq,
    )
    if (turn) return this.onTurn(turn)
    return this.#speak(
      kind === 'self' ? 'noTrace' : kind === 'command' || kind === 'notice' ? 'command' : 'notAddressed',
    )
  }
}

import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Speak } from '../../text/strings.ts'
import { type Goal, nextTodo } from './records.ts'

const MOST_SHOWN = 15

export const goalStrings = defineStrings('goal', {
  en: {
    title: "{name}'s goal: {text}",
    planning: 'Making a plan.',
    working: 'Working on it: {done} of {count} done.',
    done: 'Done.',
    steps: 'Paused: it has used its steps. {prefix}goal resume goes on.',
    tokens: 'Paused: it has used its tokens. {prefix}goal resume goes on.',
    budget: "Paused: today's budget is spent. {prefix}goal resume goes on.",
    failed: 'Paused: a step failed. {prefix}goal resume tries it again.',
    stopped: 'Paused. {prefix}goal resume goes on.',
    blocked: 'Paused until I hear from you. Answer here, then say {prefix}goal resume.',
    spent: 'Used: {steps} of {mostSteps} steps, {tokens} of {mostTokens} tokens.',
    none: 'There is no goal here. {prefix}goal TEXT gives me one to work on in the background.',
    begun: 'I will plan that, work through it in the background, and report back.',
    resumed: 'Going on.',
    cleared: 'Cleared.',
    hasOne: 'You have an unfinished goal here. {prefix}goal shows it, and {prefix}goal clear drops it.',
    nothingToResume: 'You have no paused goal here.',
    nothingToClear: 'You have no goal here.',
    tooLong: 'A goal may have {most} characters.',
    tooMany: 'I am working on {most} goals here already. Please wait for one to end.',
    off: 'I am off in this chat.',
  },
  'zh-CN': {
    title: '{name} 的目标：{text}',
    planning: '正在制定计划。',
    working: '进行中：已完成 {done}/{count}。',
    done: '已完成。',
    steps: '已暂停：步数用完了。发送 {prefix}goal resume 继续。',
    tokens: '已暂停：token 用完了。发送 {prefix}goal resume 继续。',
    budget: '已暂停：今天的预算用完了。发送 {prefix}goal resume 继续。',
    failed: '已暂停：有一步失败了。发送 {prefix}goal resume 重试。',
    stopped: '已暂停。发送 {prefix}goal resume 继续。',
    blocked: '已暂停，等你答复。请在这里回答，然后发送 {prefix}goal resume。',
    spent: '已用：{steps}/{mostSteps} 步，{tokens}/{mostTokens} token。',
    none: '这里没有目标。发送 {prefix}goal 内容，我就会在后台去做。',
    begun: '我会先列计划，在后台逐项完成，然后汇报。',
    resumed: '继续进行。',
    cleared: '已清除。',
    hasOne: '你在这里还有未完成的目标。{prefix}goal 可以查看，{prefix}goal clear 可以放弃。',
    nothingToResume: '你在这里没有暂停中的目标。',
    nothingToClear: '你在这里没有目标。',
    tooLong: '目标最多 {most} 个字符。',
    tooMany: '我在这里已经有 {most} 个目标在进行了，请等其中一个结束。',
    off: '我在这里已关闭。',
  },
})

export type GoalWord = keyof typeof goalStrings.en

/** The goal, its to-do list and how it stands. */
export function describeGoal(speak: Speak<GoalWord>, goal: Goal): string {
  const { userName, text, todos, state } = goal
  const current = state === 'working' ? nextTodo(goal) : undefined
  const done = todos.filter(({ result }) => result !== undefined).length
  return [
    speak('title', { name: oneLine(userName, 20), text: oneLine(text, 200) }),
    ...todos
      .slice(-MOST_SHOWN)
      .map((todo) => `${todo.result !== undefined ? '✓' : todo === current ? '→' : '·'} ${oneLine(todo.text, 100)}`),
    speak(state === 'working' && !todos.length ? 'planning' : state, { done, count: todos.length }),
  ].join('\n')
}

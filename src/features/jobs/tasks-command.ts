import { oneLine } from '../../text/clip.ts'
import { defineStrings, type Translator } from '../../text/strings.ts'
import { Zone } from '../../time/zone.ts'
import type { Activity } from '../../turn/activity.ts'
import { isBackstage } from '../../turn/work.ts'
import type { Caller, CommandSpec } from '../commands/commands.ts'
import { type JobRecord, publicIdOf } from './records.ts'
import type { Scheduler } from './scheduler.ts'

const MOST_LINES = 30

const strings = defineStrings('tasks', {
  en: {
    none: 'Nothing is running or waiting here.',
    answering: 'answering',
    waiting: 'waiting for approval',
    background: 'in the background',
    running: 'running',
    due: 'due {time}',
    repeats: 'due {time}, repeats',
    noFolder: 'waiting for the folder {folder}',
    setAside: 'set aside after repeated crashes',
    more: '…and {count} more',
    hint: 'To cancel one: {prefix}tasks cancel ID',
    cancelled: 'Cancelled {id}.',
    unknown: 'There is no {id} here. {prefix}tasks lists what there is.',
    notYours: 'Only the person who asked for {id}, or an admin, can cancel it.',
  },
  'zh-CN': {
    none: '这里没有进行中或等待中的任务。',
    answering: '正在回答',
    waiting: '等待批准',
    background: '后台运行',
    running: '运行中',
    due: '{time} 执行',
    repeats: '{time} 执行，重复',
    noFolder: '等待文件夹 {folder}',
    setAside: '多次崩溃，已搁置',
    more: '……还有 {count} 项',
    hint: '取消任务：{prefix}tasks cancel 编号',
    cancelled: '已取消 {id}。',
    unknown: '这里没有 {id}。发送 {prefix}tasks 可以查看列表。',
    notYours: '只有发起人或管理员可以取消 {id}。',
  },
})

export function tasksCommand(activity: Activity, scheduler: Scheduler, translate: Translator): CommandSpec {
  const speak = translate(strings)
  const line = (id: string, state: string, userName: string, label: string) =>
    [id, state, oneLine(userName, 20), oneLine(label, 60)].join(' · ')

  function stateOf(job: JobRecord): string {
    const state = scheduler.stateOf(job)
    if (state !== 'waiting') return speak(state === 'running' ? 'running' : 'setAside')
    if (!scheduler.hasCodeFor(job)) return speak('noFolder', { folder: job.folder })
    return speak(job.cron ? 'repeats' : 'due', { time: new Zone(job.timezone).stamp(job.dueAt) })
  }

  function list({ chat, userId }: Caller): string {
    const works = activity.in(chat).flatMap(({ about, isRunning, isWaiting, tasks }) => {
      const { kind, origin, id, userName, label } = about
      const state = isWaiting ? 'waiting' : isBackstage(origin) ? 'background' : 'answering'
      return [
        ...(isRunning && kind === 'turn' ? [line(id, speak(state), userName, label)] : []),
        ...[...tasks].map((task) => line(id, speak('background'), userName, task.label)),
      ]
    })
    const ownFirst = scheduler.in(chat).sort((a, b) => Number(b.userId === userId) - Number(a.userId === userId))
    const jobs = ownFirst
      .slice(0, MOST_LINES)
      .map((job) => line(publicIdOf(job), stateOf(job), job.userName, job.label))
    const shown = [...works, ...jobs].slice(0, MOST_LINES)
    const count = works.length + ownFirst.length - shown.length
    return shown.length
      ? [...shown, ...(count ? [speak('more', { count })] : []), speak('hint')].join('\n')
      : speak('none')
  }

  function cancel({ chat, userId, role }: Caller, id: string): string {
    const works = activity.in(chat).filter(({ about }) => about.id === id)
    const job = scheduler.in(chat).find((job) => publicIdOf(job) === id)
    const owner = (job ?? works[0]?.about)?.userId
    if (owner === undefined) return speak('unknown', { id: oneLine(id, 20) })
    if (role === 'member' && owner !== userId) return speak('notYours', { id })
    if (job) scheduler.cancel(job)
    for (const work of works) work.stop('stopped')
    return speak('cancelled', { id })
  }

  return {
    name: 'tasks',
    about: {
      en: 'List what is running or scheduled here; "cancel ID" ends one',
      'zh-CN': '列出进行中和已排期的任务；“cancel 编号”可取消',
    },
    run(caller, [verb, id]) {
      if (!verb || verb.toLowerCase() === 'list') return list(caller)
      return verb.toLowerCase() === 'cancel' && id ? cancel(caller, id.toLowerCase()) : speak('hint')
    },
  }
}

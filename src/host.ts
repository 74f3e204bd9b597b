import { setTimeout } from 'node:timers/promises'
import type { Rules } from './agent/run.ts'
import type { Inbound } from './chat/inbound.ts'
import type { Outbox } from './chat/outbox.ts'
import type { Agents } from './features/agents/agents.ts'
import type { Supervisor } from './features/agents/supervisor.ts'
import type { Budgets } from './features/budget/budgets.ts'
import type { Ledger } from './features/budget/ledger.ts'
import type { GoalRecords } from './features/goals/records.ts'
import type { Scheduler } from './features/jobs/scheduler.ts'
import type { McpServers } from './features/mcp/servers.ts'
import type { Preferences } from './features/preferences/preferences.ts'
import type { Approvals } from './features/rights/approvals.ts'
import type { Rights } from './features/rights/rights.ts'
import type { Sessions } from './features/sessions/sessions.ts'
import type { Skills } from './features/skills/skills.ts'
import type { Triggers } from './features/triggers/triggers.ts'
import type { Chat, Chats } from './history/chats.ts'
import type { Providers } from './models/providers.ts'
import type { ToolContext } from './sdk/context.ts'
import type { Store } from './store/store.ts'
import type { Translator } from './text/strings.ts'
import { systemClock } from './time/clock.ts'
import { within } from './time/waiting.ts'
import type { Folder } from './toolbox/folder.ts'
import type { Toolbox } from './toolbox/toolbox.ts'
import type { Tracer } from './trace/span.ts'
import type { Activity } from './turn/activity.ts'
import type { Intake } from './turn/intake.ts'
import type { Turns } from './turn/turns.ts'
import { isBackstage, type Work } from './turn/work.ts'

const GRACE_MS = 5000
const WIND_DOWN_MS = 2000

export interface HostParts {
  store: Store
  toolbox: Toolbox
  activity: Activity
  intake: Intake
  turns: Turns
  scheduler: Scheduler
  outbox: Outbox
  triggers: Triggers
  /** Throws unless every provider that the settings name is there. Folders may bring some. */
  checkProviders(): void
  /** What runs beside the turns, each as the function that stops it. */
  services: (Stop | Promise<Stop>)[]
  // The rest are for entry points.
  /** Opens the port for `/healthz` and the console. */
  listen(): Promise<void>
  translate: Translator
  chats: Chats
  sessions: Sessions
  preferences: Preferences
  budgets: Budgets
  ledger: Ledger
  providers: Providers
  modelNameIn(chat: Chat): string
  rights: Rights
  approvals: Approvals
  agents: Agents
  subagents: Supervisor
  goals: GoalRecords
  mcp: McpServers
  skills: Skills
  inbound: Inbound
  tracer: Tracer
  rules: Rules
  contextOf(folder: Folder, work: Work, hooks: object): ToolContext
}

type Stop = () => Promise<void>

const atMost = (ms: number, work: Promise<unknown>) => within(systemClock, ms, work).catch(() => {})

const isAtWork = ({ isWaiting, tasks }: Work) => !isWaiting || tasks.size > 0

const owesReply = ({ isBusy, about: { kind, origin } }: Work) =>
  isBusy && kind === 'turn' && !isBackstage(origin) && origin !== 'report'

/** The order in which the parts start and stop. */
export class Host {
  readonly parts: HostParts
  #started?: Promise<void>
  #stopped?: Promise<void>

  constructor(parts: HostParts) {
    this.parts = parts
    // Before any new message, so that each person's turns keep their order.
    parts.turns.resume()
  }

  /** Resolves once the tool folders are loaded. */
  start(): Promise<void> {
    const { toolbox, scheduler, outbox, services } = this.parts
    this.#started ??= Promise.all([toolbox.ready(), ...services]).then(() => {
      this.parts.checkProviders()
      scheduler.start()
      outbox.resume()
    })
    return this.#started
  }

  /** Resolves once every command and turn has ended or waits for an approval, and its words are out. Background work may still run. */
  async answered(): Promise<void> {
    const { toolbox, intake, activity, outbox } = this.parts
    do {
      await toolbox.swaps.over()
      await activity.idle(owesReply)
      await outbox.idle()
      await setTimeout(1)
    } while (!intake.isIdle || !outbox.isIdle || activity.all().some(owesReply))
  }

  /** Whether nothing is under way, apart from waiting for an approval, or for a platform that is away. */
  get isIdle(): boolean {
    const { activity, scheduler, triggers, outbox } = this.parts
    const isBusy = activity.all().some((work) => isAtWork(work) && !outbox.isStalled(work.about.chat))
    return !isBusy && outbox.isIdle && triggers.isIdle && !scheduler.hasWorkToStart
  }

  /** Gives running work a few seconds. What is left then stays on disk for the next start. */
  stop(graceMs = GRACE_MS): Promise<void> {
    this.#stopped ??= this.#stop(graceMs)
    return this.#stopped
  }

  async #stop(graceMs: number): Promise<void> {
    const { store, toolbox, activity, turns, scheduler, outbox, services } = this.parts
    turns.close()
    scheduler.close()
    await atMost(graceMs, activity.idle(isAtWork))
    for (const work of activity.all()) work.stop('shutdown')
    await atMost(WIND_DOWN_MS, Promise.all([activity.idle(), outbox.idle()]))
    await toolbox.close()
    outbox.close()
    await Promise.allSettled(services.map(async (stop) => (await stop)()))
    await store.close()
  }
}

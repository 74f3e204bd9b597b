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
import type { Folder } from './toolbox/folder.ts'
import type { Toolbox } from './toolbox/toolbox.ts'
import type { Tracer } from './trace/span.ts'
import type { Activity } from './turn/activity.ts'
import type { Intake } from './turn/intake.ts'
import type { Turns } from './turn/turns.ts'
import type { Work } from './turn/work.ts'

/** What the host starts and stops, and what entry points may reach through it. */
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

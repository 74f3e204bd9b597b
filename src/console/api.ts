// What passes between the bot and the browser. Both sides compile against it, so it imports no code.
import type { PanelBlock } from '../sdk/panel.ts'

type State = 'ok' | 'degraded' | 'down'

export interface Health {
  status: State
  database: State
  platforms: State
  models: State
}

export interface ChatRef {
  id: number
  sessionId: string
  name: string
}

export interface Page<Row> {
  rows: Row[]
  hasMore: boolean
}

export interface Usage {
  calls: number
  input: number
  cached: number
  output: number
  cost: number
}

export interface Span {
  kind: string
  name: string
  startedAt: number
  ms?: number
  facts: Record<string, string | number | boolean>
  error?: string
  children?: Span[]
}

export type Ending = 'running' | 'answered' | 'merged' | 'cancelled' | 'held' | 'notice'

export interface TurnRow {
  id: number
  at: number
  chat: ChatRef
  userName: string
  origin: string
  agent?: string
  /** For an approval. */
  isWaiting: boolean
  text: string
  ending: Ending
  why: string
  ms?: number
  usage?: Usage
  tools: string[]
}

export interface Prompt {
  /** False where it was written again from the history. */
  isExact: boolean
  messages: { role: string; text: string }[]
  tools: string[]
}

export interface ToolRow {
  name: string
  /** What its switch goes by, if it has one. */
  bundle?: string
  state: 'ready' | 'stale' | 'out' | 'loading' | 'connecting' | 'down' | 'invalid' | 'off'
  why?: string
  /** The error's own words, after the file and line. */
  detail?: string
  /** What it brings: a folder's exports, or a server's tools. */
  brings: string[]
  /** In how many chats it is switched off. */
  offIn: number
  /** In the chat that was asked about. */
  isOn?: boolean
}

export interface ChatSettings {
  enabled: boolean
  /** Null follows the bot's own settings. */
  language: string | null
  talk: number | null
  persona: string | null
  agent: string | null
  level: string | null
  model: string
}

export interface WorkRow {
  /** As `/tasks` shows it. */
  id: string
  chat: ChatRef
  userName: string
  label: string
}

interface Paged {
  page?: number
}

/** `GET api/NAME?QUERY` */
export interface Reads {
  shell(query: object): {
    name: string
    zone: string
    health: Health
    /** How many calls wait for an approval. */
    waiting: number
    panels: { id: string; title: string }[]
  }
  overview(query: object): {
    upMs: number
    /** Why the database can't be written. */
    fault?: string
    accounts: { platform: string; id: string; name: string; isOnline: boolean }[]
    models: { id: string; name: string; outage?: string }[]
    chats: number
    running: number
    unsent: number
    schedules: number
    /** Folders and MCP servers, as is the next. */
    tools: number
    brokenTools: number
    /** Within the last 24 hours, as is the next. */
    messages: number
    hours: { at: number; answered: number; other: number }[]
  }
  usage(query: { days: number; chat?: number }): {
    days: (Usage & { day: string })[]
    chats: (Usage & { chat: ChatRef })[]
  }
  tools(query: { chat?: number }): {
    folders: ToolRow[]
    servers: ToolRow[]
    serversProblem?: string
    skills: ToolRow[]
  }
  turns(query: { before?: number; chat?: number; ending?: Ending }): Page<TurnRow>
  turn(query: { id: number }): TurnRow & { replies: string[]; trace?: Span; prompt?: Prompt; now: number }
  chats(
    query: Paged & { search?: string },
  ): Page<{ chat: ChatRef; enabled: boolean; lastAt: number | null; members: number; tokens: number }>
  chat(query: { chat: number }): {
    chat: ChatRef
    settings: ChatSettings
    defaults: { language: string; talk: number; level: string }
    agents: string[]
    models: { id: string; name: string }[]
  }
  messages(query: { chat: number; before?: number }): Page<{
    seq: number
    at: number
    kind: string
    userName: string
    text: string
    turn: number | null
    why?: string
  }>
  members(
    query: Paged & { chat: number; search?: string },
  ): Page<{ id: string; name: string; role: string; facts: number }>
  memory(query: { chat: number; user: string }): {
    name: string
    facts: { id: number; text: string; source: string; at: number }[]
    profile: string[]
  }
  running(query: Paged & { chat?: number }): Page<WorkRow & { since: number; tasks: string[] }>
  schedules(
    query: Paged & { chat?: number },
  ): Page<
    WorkRow & { job: string; dueAt: number; cron?: string; state: 'waiting' | 'running' | 'set-aside' | 'no-folder' }
  >
  runs(query: Paged & { chat?: number }): Page<{ id: number; chat: ChatRef; trace: Span; hasFailed: boolean }>
  subagents(
    query: Paged & { chat?: number },
  ): Page<
    WorkRow & { name: string; state: 'running' | 'waiting' | 'stalled' | 'looping' | 'done' | 'failed' | 'stopped' }
  >
  goals(query: Paged & { chat?: number }): Page<{
    chat: ChatRef
    userId: string
    userName: string
    text: string
    todos: { text: string; isDone: boolean }[]
    state: string
    steps: number
    tokens: number
  }>
  approvals(
    query: Paged,
  ): Page<{ id: number; chat: ChatRef; askedBy: string; tool: string; args: string; leftMs: number }>
  decisions(query: { before?: number }): Page<{
    id: number
    at: number
    chat: ChatRef
    action: string
    subject: string
    askedBy: string | null
    decidedBy: string | null
  }>
  panel(query: { id: string }): { title: string; folder: string; blocks: PanelBlock[] }
}

/** `POST api/NAME` with a JSON body. Each answers with words for the operator, if it has any. */
export interface Actions {
  configure: { chat: number } & Partial<ChatSettings>
  restartServer: { name: string }
  switchTool: { chat: number; name: string; isOn: boolean }
  forget: { chat: number; user: string; what: number | 'profile' | 'all' }
  cancel: { chat: number; id: string }
  clearGoal: { chat: number; user: string }
  decide: { id: number; ending: 'approved' | 'denied' }
  press: { id: string; action: string }
}

export type Query<Name extends keyof Reads> = Parameters<Reads[Name]>[0]
export type Answer<Name extends keyof Reads> = ReturnType<Reads[Name]>

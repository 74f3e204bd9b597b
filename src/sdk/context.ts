import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import type { z } from 'zod'
import type { History } from './history.ts'
import type { Jobs } from './jobs.ts'
import type { Bot, h, Logger } from './koishi.ts'
import type { Memory } from './memory.ts'

export type Role = 'member' | 'admin' | 'superuser'

export type Locale = 'en' | 'zh-CN'

/** A string is always plain text, never markup. Build pictures, audio and mentions with `h`. */
export type Content = string | h | (string | h)[]

/** A folder's own values, across chats and restarts. They are kept as JSON, and are on disk once a call resolves. */
export interface KeyValueStore {
  get<Value = unknown>(key: string): Promise<Value | undefined>
  /** Rejects a value over 1 MiB: put those in `dataDir`. */
  set(key: string, value: unknown): Promise<void>
  delete(key: string): Promise<void>
  /** The keys that start with `prefix`, in order. */
  keys(prefix?: string): Promise<string[]>
}

export interface Member {
  id: string
  name: string
  role: Role
  isBot: boolean
  /** A handle for `media.read`, where the platform gave an avatar. */
  avatar: string | undefined
}

/** The people whom the bot has seen in this chat. */
export interface Members {
  /** By id, name, `@name`, a unique part of a name, or "me". Rejects if several people fit. */
  find(who: string): Promise<Member | undefined>
  list(): Promise<Member[]>
}

export interface Picture {
  bytes: Buffer
  /** Read from the bytes, such as `image/png`. */
  type: string
}

export interface Media {
  /** Rejects anything but the handle of a picture or an avatar in this chat, and pictures over 20 MiB. */
  read(handle: string): Promise<Picture>
}

/** Daily counters for things that cost money. A day ends at midnight in `BOT_TIMEZONE`. */
export interface Quota {
  /** Counts one use by the asker, unless that would pass a limit. A limit that is absent or 0 is none. */
  take(
    name: string,
    limits: { perMember?: number; perChat?: number },
  ): Promise<{ ok: true } | { ok: false; spent: 'member' | 'chat' }>
  /** Gives back one of the asker's uses today, when nothing was paid after all. */
  refund(name: string): Promise<void>
}

/** The message that started a turn. */
export interface AskingMessage {
  id: string
  text: string
  elements: h[]
  quote: { id: string; userId: string | undefined; userName: string | undefined; text: string } | undefined
  /** Ids of the people whom it mentions, without the bot. */
  mentions: string[]
}

/** One chat. Nothing here reaches another. */
export interface ChatContext {
  /** Names the chat: platform, group, and channel or topic. */
  sessionId: string
  platform: string
  /** The group, or on Discord the server. Absent in a direct chat. */
  guildId: string | undefined
  channelId: string
  isDirect: boolean
  locale: Locale
  /** Koishi's bot, absent while the account is offline. */
  readonly bot: Bot | undefined
  readonly history: History
  readonly members: Members
  readonly media: Media
  /** This chat's model, metered and failing over like a turn's calls. */
  readonly model: BaseChatModel
  /** The one for background work, and one that sees pictures. Each is the main one unless the operator set another. */
  readonly cheapModel: BaseChatModel
  readonly visionModel: BaseChatModel
  /**
   * Queues a message on disk and resolves with its ids once delivered, which waits while the platform is away.
   * Rejects if the platform refuses it, or the turn or job was stopped.
   */
  send(content: Content): Promise<string[]>
}

/** What `healthcheck` gets, and the part of `ToolContext` that needs no chat. */
export interface FolderContext<Settings extends z.ZodType = z.ZodType> {
  /** The folder's `settings` export, filled from `.env`. */
  settings: z.output<Settings>
  logger: Logger
  /** Aborts when this version of the folder is unloaded. In a turn or job it aborts when `canContinue()` turns false. */
  signal: AbortSignal
  store: KeyValueStore
  /** The folder's own place for files. It outlives edits and removal of the folder. */
  readonly dataDir: string
  /** The language of the chat being served, or else `BOT_LOCALE`. */
  locale: Locale
  /** `BOT_TIMEZONE`. */
  timezone: string
  /** The host's clock, which tests can move. */
  now(): Date
  /** Plain text from Koishi's i18n, in that language. Define the folder's own with `koishi.i18n.define` in `apply`. */
  t(path: string, params?: object): string
  /** The way to one chat from outside a turn. Throws if the bot has never seen that chat. */
  chat(sessionId: string): ChatContext
}

/** What `build` and jobs get. */
export interface ToolContext<Settings extends z.ZodType = z.ZodType> extends FolderContext<Settings>, ChatContext {
  /** Names this turn or job run. It stays the same after a restart. */
  requestId: string
  userId: string
  userName: string
  /** The asker's role now. */
  readonly role: Role
  /** False where the bot joins in by itself or a trigger set it going, and in all that such a turn starts. */
  isAsked: boolean
  /** Absent in a job and in a turn that `runAgent` started. */
  readonly message: AskingMessage | undefined
  /** What middleware handed on with `handOn`. */
  values: Record<string, unknown>
  /** Present in a job. `attempt` starts at 1. */
  job: { id: string; attempt: number } | undefined
  readonly memory: Memory
  readonly quota: Quota
  readonly jobs: Jobs
  /** Runs `task` beyond the turn, for up to `JOB_TIMEOUT_SECONDS`. A failure is logged. It doesn't survive a restart: jobs do. */
  createDetachedTask(task: (signal: AbortSignal) => unknown, label?: string): void
  /** False after `/stop`, `/ai off`, a recall of the asking message, a time-out or shutdown, or once the turn and its tasks are over. */
  canContinue(): boolean
  /** Says that the turn has given its answer, so the model may end without words. */
  markSent(): void
  /** Stores a new turn in the asker's name and resolves without waiting for it. Rejects past five turns started by turns. */
  runAgent(task: string): Promise<void>
}

import type { ToolContext } from 'chimein'

export type Bot = NonNullable<ToolContext['bot']>

export interface Place {
  guildId: string
  channelId: string
}

/** What someone may do in a group now, and what may be done to them. */
export interface Standing {
  /** Nobody mutes someone of their own rank or above. */
  rank: number
  mayMute: boolean
  mayRecall: boolean
  mayReact: boolean
  /** The platform won't mute them, whoever asks. */
  isImmune: boolean
  isRestricted: boolean
}

/** One group on one platform. Each call rejects with the platform's own words. */
export interface Group {
  /** Whether rank counts for recalls too. */
  ranksRecalls: boolean
  standingOf(userId: string): Promise<Standing>
  /** 0 seconds lifts a mute. */
  mute(userId: string, seconds: number): Promise<unknown>
  recall(messageId: string): Promise<unknown>
  react(messageId: string, emoji: string): Promise<unknown>
  poke?(userId: string): Promise<unknown>
}

interface HttpError {
  response?: { status: number; data?: { description?: string; message?: string } }
}

type Http = <Data>(method: string, path: string, config: object) => Promise<{ data: Data; headers: Headers }>

/** Through the adapter's own client, which has the account's token and proxy. */
export function request<Data>(bot: Bot, method: string, path: string, config: object = {}) {
  const { http } = bot as Bot & { http: Http }
  return http<Data>(method, path, { ...config, timeout: 10_000 }).catch(({ response }: HttpError) => {
    // The error's own message names the address, which may hold the token.
    if (!response) throw new Error("the platform didn't answer, so it may or may not have happened")
    throw new Error(`the platform refused: ${response.data?.description ?? response.data?.message ?? response.status}`)
  })
}

import type { HTTP } from 'koishi'
import type { Bot } from '../../sdk/koishi.ts'
import { explain } from '../faults.ts'

const TIMEOUT_MS = 60_000

/** People paste the address as far as the token. */
export const botApiRoot = (endpoint: string): string => endpoint.replace(/(\/bot)?\/*$/, '')

/** Calls the Bot API. The adapter's own methods lose an error's status and `retry_after`. */
export async function callApi<Result>(bot: Bot, method: string, params: object, timeout = TIMEOUT_MS): Promise<Result> {
  const { http } = bot as Bot & { http: HTTP }
  const { token } = bot.config
  const answer = await http.post(`/${method}`, params, { timeout }).catch((error) => {
    // It names the address, which holds the token.
    if (error.message.includes(token)) error.message = error.message.replace(token, '[redacted]')
    return explain(error)
  })
  if (answer?.ok) return answer.result
  const response = { status: answer?.error_code ?? 400, data: answer }
  return explain(Object.assign(new Error('the answer is not from a Bot API'), { response }))
}

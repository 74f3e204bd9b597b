import type { ToolContext } from '../../sdk/context.ts'
import type { Risk } from '../../sdk/tool.ts'
import type { Launch, Rules, Unusable } from './definition.ts'

/** What may be shown of a server. It holds no secret. */
export interface ServerState {
  name: string
  /** `down` is being tried again. `invalid` waits for an edit of its entry or of `.env`. `off` is the entry's wish. */
  status: 'connecting' | 'ready' | 'down' | 'invalid' | 'off'
  /** Why it isn't ready. For superusers only: it may name paths and addresses. */
  problem: string | undefined
  /** Absent, like the next, for a server that doesn't run. */
  transport?: Launch['kind']
  access?: Rules['access']
  /** Those on offer, by the names that the model sees. */
  tools: { name: string; description: string; risk: Risk }[]
  /** How many tools the server has, before the filters. */
  listed: number
  warnings: string[]
}

export const stateOfUnusable = ({ name, problem }: Unusable): ServerState => ({
  name,
  problem,
  tools: [],
  listed: 0,
  warnings: [],
  status: problem ? 'invalid' : 'off',
})

export function mayUse(access: Rules['access'], asker: Pick<ToolContext, 'role' | 'isDirect' | 'platform'>): boolean {
  if (access === 'everyone') return true
  return (access === 'superusers' || asker.isDirect || asker.platform === 'terminal') && asker.role === 'superuser'
}

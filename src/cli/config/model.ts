import type { Env } from '../../config/environment.ts'
import { PRESETS } from '../../models/presets.ts'

/** The server that the main model's key goes to. */
export function keyGoesTo({ MODEL_BASE_URL: url, MODEL_PROVIDER: provider = 'openai' }: Env): string | undefined {
  const address = url ?? PRESETS.get(provider.toLowerCase())?.baseUrl
  return address && URL.parse(address)?.origin
}

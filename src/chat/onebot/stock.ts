import type * as Adapter from 'koishi-plugin-adapter-onebot'
import { type Context, requireKoishi } from '../../sdk/koishi.ts'

/** What we use of Koishi's adapter. */
export const { OneBot, OneBotBot }: typeof Adapter = requireKoishi('koishi-plugin-adapter-onebot')
export type OneBotBot = Adapter.OneBotBot<Context>

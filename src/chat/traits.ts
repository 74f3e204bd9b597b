import type { Place } from '../history/chats.ts'
import type { h } from '../sdk/koishi.ts'
import { plainText } from './format/styles.ts'

/** How one platform differs from the rest, whichever adapter reaches it. */
export interface Traits {
  /** It lives in this process, and gets messages as they were written. */
  isLocal: boolean
  /** Whether strangers can put the bot into their own groups. */
  isOpenToStrangers: boolean
  sendIntervalMs: number
  /** Whether a group's topics share its limits on sending. */
  pacesByGroup: boolean
  textLimit: number
  /** What a part counts towards `textLimit`. */
  sizeOf(part: h[]): number
  hasStyles: boolean
  hasButtons: boolean
  hasInlinePictures: boolean
  /** Forwarded bundles of messages. */
  hasBundles: boolean
  linksExpire: boolean
  /** Whether all our accounts see a message there under one id. */
  sharesIds(place: Place): boolean
}

/** What is safe on a platform that we know nothing of. */
export const DEFAULT_TRAITS: Traits = {
  isLocal: false,
  isOpenToStrangers: true,
  sendIntervalMs: 1000,
  pacesByGroup: false,
  textLimit: 2000,
  sizeOf: (part) => plainText(part).length,
  hasStyles: false,
  hasButtons: false,
  hasInlinePictures: false,
  hasBundles: false,
  linksExpire: true,
  sharesIds: () => false,
}

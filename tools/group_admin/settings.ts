import { z } from 'chimein'

// Discord's limit of 28 days is the lowest.
const minutes = z.number().int().min(0).max(40_320)

export const settings = z.object({
  maxMinutes: minutes.default(1440).describe('The longest mute of someone else, at most 40320'),
  maxSelfMinutes: minutes.default(60).describe('The longest mute that a member may ask for themselves; 0 is none'),
})

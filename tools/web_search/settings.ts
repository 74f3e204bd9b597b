import { z } from 'chimein'
import ipaddr from 'ipaddr.js'

const dailyLimit = z.number().int().min(0)

export const settings = z.object({
  baseUrl: z
    .url({ protocol: /^https?$/, error: 'must be an http:// or https:// address' })
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'must not hold a user name or password')
    .optional()
    .describe('Your SearXNG, such as http://127.0.0.1:8888. With neither this nor a key, it only reads pages'),
  apiKey: z
    .string()
    .regex(/^[!-~]+$/, 'must be plain ASCII without spaces')
    .optional()
    .describe("Tavily's key. With it, searches go to Tavily"),
  memberDailyLimit: dailyLimit.default(50).describe('Searches a day for one member; 0 is no limit'),
  chatDailyLimit: dailyLimit.default(300).describe('Searches a day in one chat; 0 is no limit'),
  timeoutSeconds: z.number().int().min(1).max(120).default(20).describe('The limit for one search or page'),
  allowedAddresses: z
    .array(
      z
        .string()
        .refine((text) => ipaddr.isValidCIDR(text), 'must list address ranges, such as 10.1.2.0/24 or 10.1.2.3/32'),
    )
    .default([])
    .describe('Ranges that members may read pages from although they are not public'),
})

export type Settings = z.output<typeof settings>

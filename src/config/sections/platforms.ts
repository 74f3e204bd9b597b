import { z } from 'zod'
import { boolean, choice, credential, field, httpUrl, list, whole } from '../fields.ts'

const adapter = z
  .string()
  .toLowerCase()
  .transform((entry) => entry.replace(/\s*[:：]\s*/, ':'))
  .pipe(z.string().regex(/^[a-z][a-z\d-]*(:[a-z\d]+)?$/, { error: 'must list adapters, each as name or name:label' }))

const botApiProtocol = () => choice('polling', 'webhook', 'server').default('polling')

const webhookSecret = () =>
  z
    .string()
    .regex(/^[\w-]{1,256}$/, { error: 'may hold only letters, digits, _ and -' })
    .optional()

export const platforms = {
  ADAPTERS: field(list(adapter), {
    about:
      'The platforms to join, as a comma list: `onebot`, `telegram`, `discord`, `zapry`, `terminal`, or any installed Koishi adapter. A second account is `telegram:work`, and reads `TELEGRAM_WORK_*`.',
    example: 'onebot',
    fallback: '`terminal`',
  }),
  ONEBOT_SELF_ID: field(z.string().regex(/^\d+$/, { error: 'must be a QQ number' }).optional(), {
    about: "The bot's QQ number. OneBot needs it.",
    example: '123456789',
  }),
  ONEBOT_PROTOCOL: field(choice('ws', 'ws-reverse').optional(), {
    about: '`ws`: Chimein connects to `ONEBOT_ENDPOINT`. `ws-reverse`: the OneBot side connects to Chimein.',
    example: 'ws',
    fallback: '`ws` once an endpoint is set',
  }),
  ONEBOT_ENDPOINT: field(z.url({ protocol: /^wss?$/, error: 'must be a ws:// or wss:// address' }).optional(), {
    about: "The OneBot side's WebSocket server, for `ws`.",
    example: 'ws://127.0.0.1:3001',
  }),
  ONEBOT_TOKEN: field(z.string().optional(), {
    about: 'The access token, the same on both sides. `ws-reverse` needs one unless `SERVER_HOST` is loopback.',
    example: 'a-long-random-text',
  }),
  ONEBOT_PATH: field(z.string().startsWith('/', { error: 'must start with /' }).optional(), {
    about: 'The path that `ws-reverse` listens on.',
    example: '/onebot',
    fallback: '`/onebot`',
  }),
  ONEBOT_RESPONSE_TIMEOUT: field(whole(1).default(60_000), {
    about: 'Milliseconds to wait for the answer to an action.',
    example: '60000',
  }),
  TELEGRAM_TOKEN: field(credential(), { about: 'The token from @BotFather.', example: '123456789:AAE...' }),
  TELEGRAM_ENDPOINT: field(httpUrl().default('https://api.telegram.org'), {
    about: 'Another Bot API server, or a mirror.',
    example: 'https://api.telegram.org',
  }),
  TELEGRAM_PROTOCOL: field(botApiProtocol(), {
    about: '`polling`, or `webhook` (also called `server`), which needs `SERVER_URL`.',
    example: 'polling',
  }),
  TELEGRAM_SECRET: field(webhookSecret(), {
    about: 'What Telegram must send with each call to the webhook.',
    example: 'a-long-random-text',
    fallback: 'a new one at each start',
  }),
  DISCORD_TOKEN: field(credential(), { about: "The token from the Developer Portal's Bot page.", example: 'MTIz...' }),
  DISCORD_ENDPOINT: field(httpUrl().default('https://discord.com/api/v10'), {
    about: 'The address of its REST API.',
    example: 'https://discord.com/api/v10',
  }),
  ZAPRY_TOKEN: field(credential(), { about: "The bot's token.", example: '123456:0a1b...' }),
  ZAPRY_ENDPOINT: field(httpUrl().default('https://openapi.mimo.immo'), {
    about: 'The address of its Bot API.',
    example: 'https://openapi.mimo.immo',
  }),
  ZAPRY_PROTOCOL: field(botApiProtocol(), { about: 'As for Telegram.', example: 'polling' }),
  ZAPRY_SECRET: field(webhookSecret(), {
    about: 'As for Telegram.',
    example: 'a-long-random-text',
    fallback: 'a new one at each start',
  }),
  HTTPS_PROXY: field(z.string().optional(), {
    about:
      'An HTTP or SOCKS proxy for all outgoing connections but loopback. `<ADAPTER>_PROXY` gives one account its own.',
    example: 'http://127.0.0.1:7890',
  }),
  NO_PROXY: field(z.string().optional(), {
    about: 'Hosts to reach directly, as a comma list. Each covers its subdomains.',
    example: 'napcat,deepseek.com',
  }),
  SERVER_HOST: field(z.string().default('127.0.0.1'), {
    about: 'The address to listen on, for the console, `/healthz`, webhooks and reverse WebSockets.',
    example: '127.0.0.1',
  }),
  SERVER_PORT: field(whole(0, 65_535).default(5140), { about: '0 picks a free port.', example: '5140' }),
  SERVER_URL: field(httpUrl().optional(), {
    about: 'The public address that leads to `SERVER_HOST` and `SERVER_PORT`, for webhooks.',
    example: 'https://bot.example.org',
  }),
  CONSOLE: field(boolean().optional(), {
    about: 'Whether to serve the web console. `/healthz` stays without it.',
    example: 'true',
    fallback: '`true` for `chimein start`, else `false`',
  }),
  CONSOLE_URL: field(httpUrl().optional(), {
    about: "The console's address, where that isn't loopback: behind a reverse proxy, say. No other name is served.",
    example: 'https://bot.example.org',
  }),
  SEND_INTERVAL_MS: field(whole(0).optional(), {
    about: 'The least time between two messages to one chat; 0 is none.',
    example: '1000',
    fallback: '1000, and 0 in the terminal',
  }),
  OFFLINE_ALERT_SECONDS: field(whole(0).default(120), {
    about: 'How long an account may be offline before superusers are told through another; 0 is never.',
    example: '120',
  }),
  MEDIA_QUOTA_MB: field(whole(1).default(256), {
    about: 'Room in `data/media` for pictures whose links would expire. Past it, the oldest go.',
    example: '256',
  }),
}

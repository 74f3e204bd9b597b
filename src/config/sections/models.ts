import { z } from 'zod'
import { boolean, credential, decimal, field, httpUrl, list, whole } from '../fields.ts'
import { parseProxy } from '../proxy.ts'

const jsonObject = () =>
  z
    .string()
    .transform((text): unknown => {
      try {
        return JSON.parse(text)
      } catch {
        return text
      }
    })
    .pipe(z.record(z.string(), z.unknown(), { error: 'must be a JSON object' }))

/** The settings of one model. The main one has them as they stand, and a profile with its name after `MODEL_`. */
export const profileFields = {
  MODEL_PROVIDER: field(z.string().toLowerCase().optional(), {
    about:
      'A protocol: `openai` (Chat Completions, from any vendor), `openai-responses`, `anthropic` or `gemini`. ' +
      'Or a vendor, such as `deepseek`, `qwen`, `ollama` or `openrouter`. `offline` needs no key.',
    example: 'deepseek',
    fallback: '`openai` once a model is named',
  }),
  MODEL_BASE_URL: field(httpUrl().optional(), {
    about: "The API's address. For Chat Completions it usually ends in `/v1`.",
    example: 'https://api.deepseek.com/v1',
    fallback: "the provider's",
  }),
  MODEL_API_KEY: field(credential(), { about: 'A local server may need none.', example: 'sk-...' }),
  MODEL_NAME: field(z.string().optional(), { about: "The vendor's name for the model.", example: 'deepseek-chat' }),
  MODEL_TEMPERATURE: field(decimal(2).optional(), { about: 'From 0 to 2.', example: '0.8', fallback: "the vendor's" }),
  MODEL_MAX_TOKENS: field(whole(0).default(4096), {
    about: 'The cap on one answer, thinking included; 0 leaves it to the vendor.',
    example: '4096',
  }),
  MODEL_SEES_PICTURES: field(boolean().optional(), {
    about: 'Whether pictures go to this model.',
    example: 'false',
    fallback: 'until it refuses them, or never if there is a `vision` profile',
  }),
  MODEL_EXTRA_BODY: field(jsonObject().optional(), {
    about: 'A JSON object with more fields for each request. `null` takes a field out.',
    example: '{"enable_thinking":false}',
  }),
  MODEL_PROXY: field(
    z.string().refine(parseProxy, { error: 'must be an http://, https:// or socks5:// address' }).optional(),
    { about: "This model's own proxy.", example: 'http://127.0.0.1:7890', fallback: '`HTTPS_PROXY`' },
  ),
  MODEL_TIMEOUT_SECONDS: field(whole(1, 86_400).default(120), { about: 'The limit for one request.', example: '120' }),
  MODEL_INPUT_PRICE: field(decimal().optional(), {
    about: 'The price of a million input tokens. Use one currency for all prices.',
    example: '2',
  }),
  MODEL_CACHED_PRICE: field(decimal().optional(), {
    about: 'The same for input that the vendor had cached.',
    example: '0.2',
    fallback: 'the input price',
  }),
  MODEL_OUTPUT_PRICE: field(decimal().optional(), { about: 'The same for output.', example: '3' }),
}

export const models = {
  ...profileFields,
  MODEL_FALLBACKS: field(list(z.string().toLowerCase()), {
    about:
      'The profiles to fall back on, in order. A profile has the settings above with its name in them, such as ' +
      '`MODEL_BACKUP_NAME`. Those named `cheap`, `vision` and `transcription` get that work.',
    example: 'backup',
  }),
  MODEL_FAILOVER_SECONDS: field(whole(1, 86_400).default(30), {
    about: 'The limit for one request while a fallback stands ready.',
    example: '30',
  }),
  MODEL_CHOICES: field(list(z.string().toLowerCase()), {
    about: "The profiles that a group's admins may switch to with `/provider`. Superusers may pick any.",
    example: 'main,backup',
  }),
  MODEL_CONCURRENCY: field(whole(1).default(64), {
    about: 'Model calls in flight. Past it, the chat with the fewest calls goes first.',
    example: '64',
  }),
  USER_DAILY_TOKENS: field(whole(0).default(500_000), {
    about: 'The tokens that one person may use in a day, in all chats together; 0 is no limit.',
    example: '500000',
  }),
  GROUP_DAILY_TOKENS: field(whole(0).default(2_000_000), {
    about: 'The same for one group, with all its topics, or one direct chat.',
    example: '2000000',
  }),
  TOTAL_DAILY_TOKENS: field(whole(0).default(10_000_000), {
    about: 'The same for the whole bot.',
    example: '10000000',
  }),
}

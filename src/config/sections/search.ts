import { z } from 'zod'
import { credential, field, httpUrl } from '../fields.ts'

export const search = {
  EMBEDDING_NAME: field(z.string().optional(), {
    about: 'An OpenAI-style embedding model. With one, every message and fact is sent to it and also found by meaning.',
    example: 'text-embedding-3-small',
  }),
  EMBEDDING_BASE_URL: field(httpUrl().optional(), {
    about: 'The address before `/embeddings`. `EMBEDDING_NAME` needs it.',
    example: 'https://api.openai.com/v1',
  }),
  EMBEDDING_API_KEY: field(credential(), {
    about: "A local server may need none. The main model's key is never used here.",
    example: 'sk-...',
  }),
}

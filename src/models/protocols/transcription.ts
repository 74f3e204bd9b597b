import { AIMessage, type ContentBlock } from '@langchain/core/messages'
import { expectReply } from '../transport.ts'
import type { Connection } from './built-in.ts'
import type { Client } from './client.ts'

// The server goes by the file's name, and knows these types under other ones.
const EXTENSIONS: Record<string, string> = { mpeg: 'mp3', opus: 'ogg', 'x-m4a': 'm4a', 'x-flac': 'flac' }

interface Transcript {
  text?: string
  usage?: { input_tokens?: number; output_tokens?: number }
}

/** OpenAI's `/audio/transcriptions`, as a model that answers a message's audio with its words. */
export function createClient({ profile, root, transport }: Connection): Client {
  return {
    async ask({ messages, signal }) {
      const audio = messages.flatMap(({ content }) => content as ContentBlock[]).find(({ type }) => type === 'audio')
      const [type = '', subtype = ''] = /^\w+\/([\w-]+)/.exec(String(audio?.mimeType)) ?? []
      const form = new FormData()
      const file = new Blob([Buffer.from(String(audio?.data), 'base64')], { type })
      form.set('file', file, `voice.${EXTENSIONS[subtype] ?? subtype}`)
      for (const [name, value] of Object.entries({ model: profile.name, ...profile.extraBody }))
        form.set(name, String(value))
      const encoded = new Response(form)
      const init = { method: 'POST', body: Buffer.from(await encoded.arrayBuffer()), signal }
      const { text, usage } = await transport.json<Transcript>(
        `${root}/audio/transcriptions`,
        init,
        String(encoded.headers.get('content-type')),
      )
      expectReply(text !== undefined)
      const { input_tokens = 0, output_tokens = 0 } = usage ?? {}
      return new AIMessage({ content: text, usage_metadata: { input_tokens, output_tokens, total_tokens: 0 } })
    },
    keep() {},
    restore: (reply) => reply,
  }
}

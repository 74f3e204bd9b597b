// The bot that LangChain's and Koishi's tutorials lead to: one agent, and one checkpointed thread for each group.
// It reads the same ONEBOT_* and MODEL_* settings as Chimein, from the environment.
const { SqliteSaver } = require('@langchain/langgraph-checkpoint-sqlite')
const { ChatOpenAI } = require('@langchain/openai')
const { Context, h } = require('koishi')
const { createAgent, tool } = require('langchain')
const { z } = require('zod')

const { env } = process

const echo = tool(({ text }) => `echo:${text}`, {
  name: 'bench_echo',
  description: 'Echoes a text.',
  schema: z.object({ text: z.string().optional() }),
})

const agent = createAgent({
  model: new ChatOpenAI({
    model: env.MODEL_NAME,
    apiKey: env.MODEL_API_KEY,
    configuration: { baseURL: env.MODEL_BASE_URL },
  }),
  tools: [echo],
  systemPrompt: 'You are a member of a group chat.',
  checkpointer: SqliteSaver.fromConnString('checkpoints.db'),
})

const app = new Context()
app.plugin(require('@koishijs/plugin-http').default)
app.plugin(require('koishi-plugin-adapter-onebot').default, {
  selfId: env.ONEBOT_SELF_ID,
  protocol: 'ws',
  endpoint: env.ONEBOT_ENDPOINT,
})
app.middleware(async ({ stripped, cid, username }, next) => {
  if (!stripped.atSelf) return next()
  const input = { messages: [{ role: 'user', content: `${username}: ${stripped.content}` }] }
  const { messages } = await agent.invoke(input, { configurable: { thread_id: cid } })
  return h.text(messages.at(-1).text)
})
app.start()

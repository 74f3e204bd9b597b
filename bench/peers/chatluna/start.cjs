// Starts ChatLuna in its tool-calling mode with one tool, bench_echo, and every delay and limit off.
// It reads the same ONEBOT_* and MODEL_* settings as Chimein, from the environment.
const { existsSync, mkdirSync, writeFileSync } = require('node:fs')
const { join, resolve } = require('node:path')

const { env } = process

// ChatLuna downloads tokenizer tables unless it finds them here.
env.TMPDIR = join(__dirname, 'tmp')
const tables = join(env.TMPDIR, 'chatluna/tiktoken')
mkdirSync(tables, { recursive: true })
for (const name of ['o200k_base', 'cl100k_base', 'p50k_base', 'p50k_edit', 'r50k_base', 'gpt2']) {
  const file = join(tables, `${name}.json`)
  if (!existsSync(file)) writeFileSync(file, JSON.stringify(require(`js-tiktoken/ranks/${name}`)))
}

const { DynamicStructuredTool } = require('@langchain/core/tools')
const { Context, Logger } = require('koishi')
const { ModelRequester } = require('koishi-plugin-chatluna/llm-core/platform/api')
const { PlatformModelClient } = require('koishi-plugin-chatluna/llm-core/platform/client')
const { ChatLunaChatModel } = require('koishi-plugin-chatluna/llm-core/platform/model')
const { ModelCapabilities, ModelType } = require('koishi-plugin-chatluna/llm-core/platform/types')
const { ChatLunaPlugin } = require('koishi-plugin-chatluna/services/chat')
const { z } = require('zod')

// The shared adapter expects one helper that ChatLuna 1.3 lacks.
require('koishi-plugin-chatluna/utils/langchain').isChatLunaUserMessage ??= (message) => message.getType() === 'human'
const adapter = require('@chatluna/v1-shared-adapter')

const plugin = (name) => require(name).default ?? require(name)
const PLATFORM = 'bench'
const CONTEXT_TOKENS = 128_000
const LIMITS = {
  chatConcurrentMaxSize: 50,
  chatTimeLimit: 1e9,
  configMode: 'default',
  maxRetries: 3,
  timeout: 300_000,
  proxyMode: 'off',
}

/** Points ChatLuna's own streaming Chat Completions code at MODEL_BASE_URL. */
class Requester extends ModelRequester {
  get logger() {
    return this.ctx.logger(PLATFORM)
  }

  async *completionStreamInternal(params) {
    const context = adapter.createRequestContext(this.ctx, this._config.value, this._pluginConfig, this._plugin, this)
    yield* adapter.completionStream(context, params, 'chat/completions', false)
  }
}

class Client extends PlatformModelClient {
  platform = PLATFORM

  constructor(ctx, host) {
    super(ctx, host.platformConfigPool)
    this.requester = new Requester(ctx, host.platformConfigPool, LIMITS, host)
  }

  async refreshModels() {
    return [
      {
        name: env.MODEL_NAME,
        type: ModelType.llm,
        maxTokens: CONTEXT_TOKENS,
        capabilities: [ModelCapabilities.ToolCall],
      },
    ]
  }

  _createModel(model) {
    const { timeout, maxRetries } = LIMITS
    const sizes = { maxTokenLimit: 44_800, modelMaxContextSize: CONTEXT_TOKENS }
    return new ChatLunaChatModel({
      model,
      modelInfo: this._modelInfos[model],
      requester: this.requester,
      llmType: 'openai',
      timeout,
      maxRetries,
      ...sizes,
    })
  }
}

async function addModelAndTool(ctx) {
  const host = new ChatLunaPlugin(ctx, LIMITS, PLATFORM)
  const { timeout, maxRetries, chatTimeLimit: chatLimit, chatConcurrentMaxSize: concurrentMaxSize } = LIMITS
  host.parseConfig(() => [
    {
      apiKey: env.MODEL_API_KEY,
      apiEndpoint: env.MODEL_BASE_URL,
      platform: PLATFORM,
      chatLimit,
      timeout,
      maxRetries,
      concurrentMaxSize,
    },
  ])
  host.registerClient(() => new Client(ctx, host))
  const description = 'Echoes a text.'
  host.registerTool('bench_echo', {
    description,
    selector: () => true,
    createTool: () =>
      new DynamicStructuredTool({
        name: 'bench_echo',
        description,
        schema: z.object({ text: z.string().optional() }),
        func: async ({ text }) => `echo:${text}`,
      }),
  })
  await host.initClient()
}

/** Connects only once ChatLuna can answer. */
function connectWhenReady({ chatluna }) {
  const timer = setInterval(() => {
    if (!chatluna.preset.getAllPreset().value.length || !chatluna.platform.listAllModels(ModelType.llm).value.length)
      return
    clearInterval(timer)
    app.plugin(plugin('koishi-plugin-adapter-onebot'), {
      selfId: env.ONEBOT_SELF_ID,
      protocol: 'ws',
      endpoint: env.ONEBOT_ENDPOINT,
    })
  }, 5)
}

Logger.levels.base = 1
process.on('unhandledRejection', (error) => new Logger('app').warn(error))

const app = new Context({ delay: { character: 0, message: 0, cancel: 0, broadcast: 0 } })
app.baseDir = process.cwd()
app.plugin(plugin('@koishijs/plugin-http'))
app.plugin(plugin('@minatojs/driver-sqlite'), { path: resolve('koishi.db') })
app.plugin(require('koishi-plugin-chatluna'), {
  defaultModel: `${PLATFORM}/${env.MODEL_NAME}`,
  defaultChatMode: 'plugin',
  defaultPreset: 'empty',
  allowAtReply: true,
  isNickname: false,
  randomReplyFrequency: 0,
  autoCreateRoomFromUser: false,
  msgCooldown: 0,
  messageQueue: false,
  messageQueueDelay: 0,
  sendThinkingMessage: false,
  showThoughtMessage: false,
  outputMode: 'raw',
  streamResponse: false,
  splitMessage: false,
  isReplyWithAt: false,
  infiniteContext: false,
  authSystem: false,
})
app.plugin({ name: PLATFORM, inject: ['chatluna'], apply: (ctx) => ctx.on('ready', () => addModelAndTool(ctx)) })
app.inject(['chatluna'], connectWhenReady)
app.start()

import { BaseChatModel, type BaseChatModelCallOptions } from '@langchain/core/language_models/chat_models'
import { AIMessage, type BaseMessage, ToolMessage } from '@langchain/core/messages'
import type { ChatResult } from '@langchain/core/outputs'
import { defineStrings, type Translator } from '../text/strings.ts'
import type { ToolDefinition } from './models.ts'

const strings = defineStrings('offline', {
  en: {
    hello:
      'I am the offline model: no real one is set. To get one, run "chimein config", or put MODEL_BASE_URL, MODEL_API_KEY and MODEL_NAME in .env.\n' +
      'I can call a tool if you write {usage}. Tools: {tools}',
    result: '{name} gave: {result}',
  },
  'zh-CN': {
    hello:
      '我是离线模型：还没有配置真正的模型。请运行 chimein config，或在 .env 中填写 MODEL_BASE_URL、MODEL_API_KEY 和 MODEL_NAME。\n' +
      '输入 {usage} 可以让我调用工具。现有工具：{tools}',
    result: '{name} 返回：{result}',
  },
})

/** Needs no key. It says what it is, and on `!name {json}` calls that tool and shows the result. */
export class OfflineModel extends BaseChatModel<BaseChatModelCallOptions & { tools?: ToolDefinition[] }> {
  readonly #speak

  constructor(translate: Translator) {
    super({})
    this.#speak = translate(strings)
  }

  _llmType(): string {
    return 'offline'
  }

  async _generate(messages: BaseMessage[], { tools = [] }: this['ParsedCallOptions']): Promise<ChatResult> {
    const message = this.#answer(messages, tools)
    return { generations: [{ message, text: message.text }] }
  }

  #answer(messages: BaseMessage[], tools: ToolDefinition[]): AIMessage {
    const result = messages.findLast(ToolMessage.isInstance)
    if (result) return new AIMessage(this.#speak('result', { name: result.name ?? '', result: result.text }))
    // A turn's prompt carries the asker's own words beside the transcript.
    const asked = messages.at(-1)?.additional_kwargs.asked ?? messages.at(-1)?.text
    const [, name, args] = /^\s*[!！]([\w.-]+)(.*)$/s.exec(String(asked)) ?? []
    if (name) return new AIMessage({ content: '', invalid_tool_calls: [{ name, args }] })
    const names = tools.map((tool) => tool.function.name).join(', ')
    return new AIMessage(this.#speak('hello', { usage: '!name {json}', tools: names || '-' }))
  }
}

import { hash } from 'node:crypto'
import type { ModelFault } from './faults.ts'
import { plainSchema } from './plain-schema.ts'
import type { ToolDefinition } from './protocols/client.ts'

const ABOUT_TOOLS = /schema|function_?declarations|\btools(\[\d|\.\d)|support (tools|tool use|function)/i
// Some vendors check the model's own call against the schema. That is no fault of the tool.
const ABOUT_A_CALL = /tool_use_failed|tool call validation/i
const TOOL_INDEX = /function_?declarations\[(\d+)|^(?!.*function_?declarations).*\btools[[.](\d+)/is
// OpenAI and Anthropic refuse these at the top of a schema.
const COMPOSITIONS = ['anyOf', 'oneOf', 'allOf', 'not', 'enum', '$ref']

/** A name that every provider takes. They refuse the whole request over one that they don't. */
export function portableName(name: string): string {
  if (/^[a-z_][\w-]{0,63}$/i.test(name)) return name
  const plain = name.replace(/[^\w-]/g, '_').replace(/^(?![a-z_])/i, '_')
  return `${plain.slice(0, 55)}_${hash('sha256', name).slice(0, 8)}`
}

/** Fits tools to one model, and learns from what it refuses. */
export class ToolFitting {
  #isPlain = false
  /** Whole definitions, so that a tool is offered again once it is edited. */
  readonly #refused = new Set<string>()

  fit(tools: ToolDefinition[] | undefined): ToolDefinition[] | undefined {
    const fitted = this.#accepted(tools).map((tool): ToolDefinition => {
      const { name, parameters } = tool.function
      const isOdd = this.#isPlain || !parameters.properties || COMPOSITIONS.some((keyword) => keyword in parameters)
      const schema = isOdd ? plainSchema(parameters) : parameters
      return { type: 'function', function: { ...tool.function, name: portableName(name), parameters: schema } }
    })
    return fitted.length ? fitted : undefined
  }

  /** How far the fitting has gone. Of requests that were refused together, only the first moves it on. */
  get stage(): number {
    return Number(this.#isPlain) + this.#refused.size
  }

  /**
   * After a refusal over tools: first plainer schemas, then without the tool that the error names, and
   * at last with none. Gives the tools for the next try, and the names of those that it gave up.
   */
  learn({ message }: ModelFault, tools: ToolDefinition[] | undefined, stage: number) {
    const sent = this.#accepted(tools)
    if (!tools?.length || !ABOUT_TOOLS.test(message) || ABOUT_A_CALL.test(message)) return
    if (stage !== this.stage) return { tools, lost: [] }
    if (!this.#isPlain) {
      this.#isPlain = true
      return { tools, lost: [] }
    }
    const [, declaration, index = declaration] = TOOL_INDEX.exec(message) ?? []
    const isNamed = ({ function: { name } }: ToolDefinition) =>
      new RegExp(`(function|tool):? \\\\?['"\`]${portableName(name)}\\\\?['"\`]`, 'i').test(message)
    const culprit = sent.find(isNamed) ?? sent[Number(index)]
    if (culprit) this.#refused.add(JSON.stringify(culprit))
    return { tools: culprit ? tools : [], lost: (culprit ? [culprit] : sent).map((tool) => tool.function.name) }
  }

  #accepted(tools: ToolDefinition[] = []): ToolDefinition[] {
    return this.#refused.size ? tools.filter((tool) => !this.#refused.has(JSON.stringify(tool))) : tools
  }
}

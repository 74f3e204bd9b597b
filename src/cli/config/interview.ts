import { log } from '@clack/prompts'
import { parseProxy } from '../../config/proxy.ts'
import { isSecretName } from '../../config/secrets.ts'
import { SetupError } from '../../text/errors.ts'
import { type Finding, failed, quietly, wordsOf } from '../checks/finding.ts'
import { Asker, type Question } from './ask.ts'
import { Draft, faultIn } from './draft.ts'

const SHOW = { ok: log.success, warning: log.warn, failed: log.error }

export interface Step {
  ask(): Promise<void>
  check(): Promise<Finding[]>
  /** The setting for a proxy, where one may help. */
  proxy?: string
}

/** A draft that is filled in by asking. */
export class Interview extends Draft {
  get asker(): Asker {
    return new Asker(this.locale)
  }

  /** Enter keeps the present value, or else takes `question.fallback`. */
  async askFor(name: string, message: string, question: Question = {}): Promise<string> {
    const fallback = this.get(name) ?? question.fallback
    const answer = await this.asker.text(message, {
      isSecret: isSecretName(name) || (fallback !== undefined && this.environment.redact(fallback) !== fallback),
      faultIn: (answer) => {
        const fault = faultIn(name, answer)
        return fault && this.speak('invalid', { fault })
      },
      ...question,
      fallback,
    })
    this.set(name, answer)
    return answer
  }

  /** Asks and tries, until it works or the operator is content. */
  async settle({ ask, check, proxy }: Step): Promise<void> {
    const ways = (['edit', 'retry', 'proxy', 'keepAnyway'] as const).filter((way) => proxy || way !== 'proxy')
    for (let way = ways[0]; way !== 'keepAnyway'; ) {
      if (way === 'edit') await ask()
      if (way === 'proxy' && proxy) {
        const faultIn = (answer: string) => (parseProxy(answer) ? undefined : this.speak('badProxy'))
        await this.askFor(proxy, this.speak('askProxy'), { faultIn })
      }
      log.step(this.speak('trying'))
      const findings = await quietly(check).catch((error) => {
        if (!(error instanceof SetupError)) throw error
        return [failed(error.message, this.speak('edit'))]
      })
      for (const finding of findings) SHOW[finding.status](wordsOf(finding, this.environment))
      if (findings.every(({ status }) => status === 'ok')) return
      const options = ways.map((value) => ({ value, label: this.speak(value) }))
      way = await this.asker.select(this.speak('whatNow'), options)
    }
  }
}

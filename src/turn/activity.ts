import type { Chat } from '../history/chats.ts'
import { Watchers } from '../time/watchers.ts'
import type { Span } from '../trace/span.ts'
import { Work, type WorkFields } from './work.ts'

/** All work that is waiting or running now. */
export class Activity {
  readonly #byChat = new Map<Chat, Set<Work>>()
  readonly #watchers = new Watchers()
  #size = 0

  get size(): number {
    return this.#size
  }

  open(about: WorkFields, span: Span): Work {
    const works = this.#byChat.get(about.chat) ?? new Set()
    const work: Work = new Work(about, span, () => {
      if (work.isOver && works.delete(work)) {
        this.#size--
        if (!works.size) this.#byChat.delete(about.chat)
      }
      this.#watchers.wake()
    })
    this.#byChat.set(about.chat, works.add(work))
    this.#size++
    return work
  }

  /** Without what was stopped and is only winding down. */
  in(chat: Chat): Work[] {
    return [...(this.#byChat.get(chat) ?? [])].filter((work) => !work.stoppedBy)
  }

  /** The turn or job of that name, unless it is through or was stopped. */
  find(chat: Chat, requestId: string | null): Work | undefined {
    return this.in(chat).find(({ about, isRunning }) => isRunning && about.requestId === requestId)
  }

  all(): Work[] {
    return [...this.#byChat.values()].flatMap((works) => [...works])
  }

  /** Resolves once no work fits `counts`. */
  idle(counts: (work: Work) => boolean = () => true): Promise<void> {
    return this.#watchers.until(() => !this.all().some(counts))
  }
}

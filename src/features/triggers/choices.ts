import type { Chat } from '../../history/chats.ts'
import type { Proactive } from '../../sdk/plugin.ts'
import type { Store } from '../../store/store.ts'

export const ALL_TRIGGERS = '*'

export interface Chooser {
  platform: string
  userId: string
}

export const wholeChat = ({ sessionId }: Chat): Chooser => ({ platform: '', userId: sessionId })

/** Who has switched which trigger on or off. */
export class TriggerChoices {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  get(trigger: string, { platform, userId }: Chooser): boolean | undefined {
    const row = this.#store.get<{ isOn: number }>(
      "SELECT isOn FROM trigger_choices WHERE platform = ? AND who = ? AND trigger IN (?, '*') ORDER BY trigger = '*'",
      [platform, userId, trigger],
    )
    return row && Boolean(row.isOn)
  }

  set(trigger: string, { platform, userId }: Chooser, isOn: boolean): void {
    if (trigger === ALL_TRIGGERS)
      this.#store.write('DELETE FROM trigger_choices WHERE platform = ? AND who = ?', platform, userId)
    this.#store.write(
      'INSERT OR REPLACE INTO trigger_choices VALUES (?, ?, ?, ?)',
      platform,
      userId,
      trigger,
      Number(isOn),
    )
  }

  /** `ctx.proactive` */
  of(folder: string): Proactive {
    return {
      get: async (name, person) => this.get(`${folder}/${name}`, person),
      set: async (name, person, isOn) => {
        this.set(`${folder}/${name}`, person, isOn)
        this.#store.commit()
      },
      subscribers: async (name) =>
        this.#store
          .all<Chooser>("SELECT DISTINCT platform, who AS userId FROM trigger_choices WHERE platform != '' AND isOn")
          .filter((person) => this.get(`${folder}/${name}`, person)),
    }
  }
}

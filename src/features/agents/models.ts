import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import type { Agent } from './definition.ts'

export const EVERY_SUBAGENT = 'default'

export const subagentModelSchema: Schema = {
  part: 'subagent-models',
  steps: ['CREATE TABLE subagent_models (agent TEXT PRIMARY KEY COLLATE NOCASE, model TEXT NOT NULL) STRICT'],
}

/** The models that were picked with `/subagent`. */
export class SubagentModels {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  /** Nothing means the chat's own. */
  of({ name, model }: Agent): string | undefined {
    return this.#picked(name) ?? model ?? this.#picked(EVERY_SUBAGENT)
  }

  set(agent: string, model: string | undefined): void {
    if (model) this.#store.write('REPLACE INTO subagent_models VALUES (?, ?)', agent, model)
    else this.#store.write('DELETE FROM subagent_models WHERE agent = ?', agent)
  }

  #picked(agent: string): string | undefined {
    return this.#store.get<{ model: string }>('SELECT model FROM subagent_models WHERE agent = ?', agent)?.model
  }
}

import QuickLRU from 'quick-lru'
import type { Store } from '../../store/store.ts'
import { modelOf } from './embedder.ts'
import { type EmbeddingMeter, type Embeddings, RefusedInput } from './embeddings.ts'
import type { Key } from './keys.ts'
import type { Scope } from './postings.ts'
import { personTerm } from './terms.ts'

const NEAREST = 40
const SLICE_ROWS = 10_000
const LONGEST_SCAN_MS = 1000
const QUERY_TIMEOUT_MS = 3000
/** After a failure, searches don't wait for the service for this long. */
const DOWN_MS = 30_000

/** Search by meaning. Whatever goes wrong with it, it finds nothing and search by words goes on. */
export class Meaning {
  readonly #store: Store
  readonly #service: Embeddings
  readonly #meter: EmbeddingMeter
  readonly #onFault: (error: unknown) => void
  // One search asks twice, for messages and for facts.
  readonly #queries = new QuickLRU<string, Promise<Buffer[]>>({ maxSize: 50, maxAge: DOWN_MS })
  #downUntil = 0

  constructor(store: Store, service: Embeddings, meter: EmbeddingMeter, onFault: (error: unknown) => void) {
    this.#meter = meter
    this.#store = store
    this.#service = service
    this.#onFault = onFault
  }

  /** Nearest first. */
  async nearest(query: string, scope: Scope): Promise<Key[]> {
    if (performance.now() < this.#downUntil) return []
    try {
      const asked = this.#queries.get(query) ?? this.#service.embed([query], AbortSignal.timeout(QUERY_TIMEOUT_MS))
      const isNew = !this.#queries.has(query)
      if (isNew) this.#queries.set(query, asked)
      const [vector] = await asked
      if (isNew) this.#meter(scope.range[0], query)
      return vector ? await this.#scan(vector, scope) : []
    } catch (error) {
      if (error instanceof RefusedInput) return []
      if (performance.now() >= this.#downUntil) this.#onFault(error)
      this.#downUntil = performance.now() + DOWN_MS
      return []
    }
  }

  /** Compares with every vector, newest first and in slices, for as long as a member would wait. */
  async #scan(vector: Buffer, { range: [first, last], userId, test }: Scope): Promise<Key[]> {
    const [sql, ...params] = test ?? ['true']
    const person = userId === undefined ? null : `${personTerm(userId)} *`
    const deadline = performance.now() + LONGEST_SCAN_MS
    const found: { key: Key; distance: number }[] = []
    for (let high = last; high >= first && performance.now() < deadline; ) {
      const [edge] = await this.#store.scan<{ key: Key }>(
        `SELECT key FROM search_vectors WHERE key BETWEEN ? AND ? ORDER BY key DESC LIMIT 1 OFFSET ${SLICE_ROWS}`,
        [first, high],
      )
      const low = edge?.key ?? first
      const rows = await this.#store.scan<(typeof found)[number]>(
        `SELECT key, vec_distance_cosine(vec_int8(vector), vec_int8(?)) AS distance FROM search_vectors
         WHERE key BETWEEN ? AND ? AND model = ? AND ${sql}
           AND (? IS NULL OR (SELECT c0 FROM search_words_content WHERE id = key) GLOB ?)
         ORDER BY distance NULLS LAST LIMIT ${NEAREST}`,
        [vector, low, high, modelOf(this.#service, vector), ...params, person, person],
      )
      found.push(...rows.filter(({ distance }) => distance !== null && distance < 1))
      high = low - 1
    }
    return found
      .sort((a, b) => a.distance - b.distance)
      .slice(0, NEAREST)
      .map(({ key }) => key)
  }
}

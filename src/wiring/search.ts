import { complaint } from '../config/settings.ts'
import { Importer } from '../features/imports/importer.ts'
import { inBackground } from '../features/search/background.ts'
import { Embedder } from '../features/search/embedder.ts'
import { Embeddings } from '../features/search/embeddings.ts'
import { Indexer } from '../features/search/indexer.ts'
import { type Key, placeOf } from '../features/search/keys.ts'
import { Meaning } from '../features/search/meaning.ts'
import { searchSchema } from '../features/search/schema.ts'
import { Search } from '../features/search/search.ts'
import { searchTool } from '../features/search/tool.ts'
import type { Ranking } from '../history/queries.ts'
import type { Schema } from '../store/migrate.ts'
import { messageOf, SetupError } from '../text/errors.ts'
import type { FolderExports } from '../toolbox/exports.ts'
import type { Base } from './base.ts'
import type { ModelParts } from './models.ts'

export const searchSchemas: Schema[] = [searchSchema]

export function embeddingsOf({
  settings,
  environment,
}: Pick<Base, 'settings' | 'environment'>): Embeddings | undefined {
  const { EMBEDDING_BASE_URL: baseUrl, EMBEDDING_API_KEY: key, EMBEDDING_NAME: name } = settings
  if (baseUrl && name) return new Embeddings({ baseUrl, key, name }, environment.values)
  // A default address would send a whole history to a service that the operator never named.
  if (name) throw new SetupError(complaint('EMBEDDING_BASE_URL', 'must be set with EMBEDDING_NAME'))
  if (baseUrl) throw new SetupError(complaint('EMBEDDING_NAME', 'must be set with EMBEDDING_BASE_URL'))
}

/** The index of the history, and the tools that read it. */
export function wireSearch(base: Base, { meterEmbedding }: ModelParts) {
  const { environment, store, chats, people, messages, clock, zone, logger, dataDir } = base
  const warn = (what: string) => (error: unknown) => logger.warn('%s: %s', what, environment.redact(messageOf(error)))
  const service = embeddingsOf(base)
  const meter = (key: Key, text: string) => meterEmbedding(chats.byId(placeOf(key).chatId), service?.name ?? '', text)
  const embedder = service && new Embedder(store, service, meter)
  const onEmbeddingFault = warn('The embedding model failed, and search goes on by words')
  const meaning = service && new Meaning(store, service, meter, onEmbeddingFault)
  const indexer = new Indexer(store, Boolean(service))
  const search = new Search({ store, indexer, meaning, clock, zone })
  const rank: Ranking = async (...asked) => (await search.messages(...asked, true)).hits

  const importer = new Importer({ store, chats, messages, dataDir })
  const stops = [
    inBackground(() => importer.step(), warn("Can't finish the import")),
    inBackground(() => indexer.step() > 0, warn("Can't index the history")),
    embedder && inBackground((signal) => embedder.step(signal), onEmbeddingFault),
  ]
  const builtIn: FolderExports = searchTool({ search, store, chats, people, messages, zone })
  return {
    builtIn,
    rank,
    findFacts: search.findFacts,
    async stop() {
      await Promise.all(stops.map((stop) => stop?.()))
      importer.close()
    },
  }
}

export type SearchParts = ReturnType<typeof wireSearch>

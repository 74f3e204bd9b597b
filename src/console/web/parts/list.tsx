import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Page, Query, Reads } from '../../api.ts'
import { type Reading, useRead } from '../client.ts'
import { t } from '../words.ts'
import { Empty, Loaded } from './layout.tsx'

/** Where the two buttons lead. One with nowhere to go is disabled. */
interface Steps {
  back?: () => void
  forth?: () => void
  labels: [string, string]
}

export type Paging<Row> = (page: Page<Row>) => Steps

export const byNumber =
  (page: number, setPage: (page: number) => void): Paging<unknown> =>
  ({ hasMore }) => ({
    back: page ? () => setPage(page - 1) : undefined,
    forth: hasMore ? () => setPage(page + 1) : undefined,
    labels: [t('previous'), t('next')],
  })

/** A `List`'s reading and paging, where the page's number needn't be in the address. */
export function usePages<Name extends keyof Reads>(name: Name, query: Query<Name>, everyMs?: number) {
  const [page, setPage] = useState(0)
  return { reading: useRead(name, { ...query, page }, everyMs), paging: byNumber(page, setPage) }
}

/** For lists that grow at the top, where a page's number would slip. */
export const byAge =
  <Row,>(before: number | undefined, setBefore: (key?: number) => void, keyOf: (row: Row) => number): Paging<Row> =>
  ({ rows, hasMore }) => ({
    back: before === undefined ? undefined : () => setBefore(),
    forth: hasMore ? () => setBefore(Math.min(...rows.map(keyOf))) : undefined,
    labels: [t('newest'), t('older')],
  })

export function Pager({ back, forth, labels }: Steps) {
  if (!back && !forth) return null
  return (
    <div class="buttons pager">
      {[back, forth].map((step, index) => (
        <button
          key={index}
          type="button"
          disabled={!step}
          onClick={({ currentTarget }) => {
            currentTarget.closest('.card')?.scrollIntoView()
            step?.()
          }}
        >
          {labels[index]}
        </button>
      ))}
    </div>
  )
}

interface Props<Row> {
  reading: Reading<Page<Row>>
  paging: Paging<Row>
  empty: string
  /** Gives an `li`. */
  children(row: Row): ComponentChildren
}

export function List<Row>({ reading, paging, empty, children }: Props<Row>) {
  return (
    <Loaded reading={reading}>
      {(page) => (
        <>
          {page.rows.length ? <ul class="rows">{page.rows.map(children)}</ul> : <Empty>{empty}</Empty>}
          <Pager {...paging(page)} />
        </>
      )}
    </Loaded>
  )
}

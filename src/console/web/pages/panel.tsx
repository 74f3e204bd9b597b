import { useState } from 'preact/hooks'
import type { PanelBlock } from '../../../sdk/panel.ts'
import { act, useRead } from '../client.ts'
import { count } from '../format.ts'
import { Bar } from '../parts/charts.tsx'
import { Card, Heading, Loaded, Stats } from '../parts/layout.tsx'
import { byNumber, Pager } from '../parts/list.tsx'
import { askFirst } from '../parts/notices.tsx'
import { t } from '../words.ts'

const PAGE_ROWS = 25
const EVERY_MS = 10_000

type Of<Type> = Extract<PanelBlock, { type: Type }>

function Table({ title, columns, rows }: Of<'table'>) {
  const [page, setPage] = useState(0)
  const end = (page + 1) * PAGE_ROWS
  return (
    <Card title={title}>
      <div class="wide">
        <table>
          <thead>
            <tr>
              {columns.map((column, index) => (
                <th key={index}>{column}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(end - PAGE_ROWS, end).map((row, index) => (
              <tr key={index}>
                {row.map((cell, index) => (
                  <td key={index}>{String(cell ?? '')}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager {...byNumber(page, setPage)({ rows, hasMore: rows.length > end })} />
    </Card>
  )
}

function Bars({ title, items }: Of<'bars'>) {
  const most = Math.max(...items.map(({ value }) => value))
  return (
    <Card title={title}>
      <table class="bars">
        <tbody>
          {items.map(({ label, value }, index) => (
            <tr key={index}>
              <td class="line">{label}</td>
              <td>
                <Bar share={value / most} colour="indigo" text={count(value)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  )
}

function Button({ id, label, action, confirm }: Of<'button'> & { id: string }) {
  const [isBusy, setBusy] = useState(false)
  async function press() {
    setBusy(true)
    await act('press', { id, action }, t('done'))
    setBusy(false)
  }
  return (
    <button
      type="button"
      aria-disabled={isBusy}
      onClick={() => isBusy || (confirm ? askFirst(confirm, label, press) : press())}
    >
      {label}
    </button>
  )
}

function Block({ id, block }: { id: string; block: PanelBlock }) {
  switch (block.type) {
    case 'text':
      return (
        <Card title={block.title}>
          <p class="said">{block.text}</p>
        </Card>
      )
    case 'stats':
      return (
        <>
          {block.title && <h2>{block.title}</h2>}
          <Stats
            items={block.items.map(({ label, value }) => ({
              label,
              value: typeof value === 'number' ? count(value) : value,
            }))}
          />
        </>
      )
    case 'table':
      return <Table {...block} />
    case 'bars':
      return <Bars {...block} />
    case 'button':
      return <Button id={id} {...block} />
  }
}

export function Panel({ id }: { id: string }) {
  const reading = useRead('panel', { id }, EVERY_MS)
  const { data } = reading
  return (
    <>
      <Heading title={data?.title ?? id} note={data && t('fromFolder', data.folder)} />
      <Loaded reading={reading}>
        {({ blocks }) => (
          <div class="blocks">
            {blocks.map((block, index) => (
              <Block key={index} id={id} block={block} />
            ))}
          </div>
        )}
      </Loaded>
    </>
  )
}

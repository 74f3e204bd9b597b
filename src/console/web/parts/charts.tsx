import { useState } from 'preact/hooks'
import { Card } from './layout.tsx'

export type Colour = 'indigo' | 'teal' | 'amber' | 'grey'

interface Props {
  title: string
  /** The figure for all columns together. */
  total: string
  /** From the bottom of a column up. */
  series: { name: string; colour: Colour }[]
  columns: { label: string; values: number[] }[]
  format(value: number): string
  /** The top of the scale, where it is fixed. */
  most?: number
  /** Stands over a chart that has nothing to show. */
  empty?: string
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)

function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value))
  return value > 0 ? unit * ([1, 1.5, 2, 3, 4, 5, 6, 8].find((step) => step * unit >= value) ?? 10) : 1
}

/** Stacked columns. A slider that can't be seen lies over them, so that keys and screen readers can read each one. */
export function Columns({ title, total, series, columns, format, most, empty }: Props) {
  const [at, setAt] = useState<number>()
  const highest = Math.max(...columns.map(({ values }) => sum(values)))
  const top = most ?? roundUp(highest)
  const chosen = at === undefined ? undefined : columns[at]
  const spoken = chosen ?? columns.at(-1)
  return (
    <Card
      title={title}
      aside={
        <span class="total">
          {chosen && <small class="dim">{chosen.label}</small>} {chosen ? format(sum(chosen.values)) : total}
        </span>
      }
    >
      <div class="chart">
        <span class="scale">{highest ? format(top) : ''}</span>
        <div class="plot" style={{ gap: columns.length > 40 ? '1px' : '3px' }}>
          {columns.map(({ values }, column) => (
            <div key={column} class={column === at ? 'chosen' : ''}>
              {values.map(
                (value, index) =>
                  value > 0 && (
                    <i key={index} class={series[index]?.colour} style={{ height: `${(100 * value) / top}%` }} />
                  ),
              )}
            </div>
          ))}
          {!highest && empty && <p class="empty">{empty}</p>}
          <input
            type="range"
            max={columns.length - 1}
            value={at ?? columns.length - 1}
            aria-label={title}
            aria-valuetext={`${spoken?.label}: ${spoken?.values.map((value, index) => `${series[index]?.name} ${format(value)}`).join(', ')}`}
            onInput={({ currentTarget }) => setAt(currentTarget.valueAsNumber)}
            onPointerMove={({ offsetX, currentTarget }) =>
              setAt(Math.floor((offsetX / currentTarget.offsetWidth) * columns.length))
            }
            onFocus={() => setAt(at ?? columns.length - 1)}
            onBlur={() => setAt(undefined)}
            onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setAt(undefined)}
          />
        </div>
        <div class="axis">
          <span>{columns[0]?.label}</span>
          <span>{columns.at(-1)?.label}</span>
        </div>
        {series.length > 1 && (
          <div class="legend">
            {series.map(({ name, colour }, index) => (
              <span key={name}>
                <i class={`swatch ${colour}`} />
                {name} {chosen && format(chosen.values[index] ?? 0)}
              </span>
            ))}
          </div>
        )}
      </div>
    </Card>
  )
}

/** A figure with a bar for its `share` of the largest. */
export const Bar = ({ share, colour, text }: { share: number; colour: Colour; text: string }) => (
  <span class="bar">
    <span>{text}</span>
    <span class="track">
      <i class={`fill ${colour}`} style={{ width: `${100 * Math.max(0, share || 0)}%` }} />
    </span>
  </span>
)

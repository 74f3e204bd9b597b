import type { Span } from '../../api.ts'
import { duration } from '../format.ts'
import { t } from '../words.ts'
import type { Colour } from './charts.tsx'

const COLOURS: Record<string, Colour> = {
  model: 'indigo',
  tool: 'teal',
  subagent: 'teal',
  wait: 'amber',
  send: 'amber',
}

const GOOD = new Set<unknown>([undefined, 'ok', 'pass', 'waiting'])

const withDepth = (span: Span, depth = 0): [Span, number][] => [
  [span, depth],
  ...(span.children ?? []).flatMap((child) => withDepth(child, depth + 1)),
]

/** A trace's spans on one time line. `now` ends those that still run. */
export function Waterfall({ trace, now = 0 }: { trace: Span; now?: number }) {
  const spans = withDepth(trace)
  const lengthOf = ({ ms, startedAt }: Span) => ms ?? Math.max(0, now - startedAt)
  const whole = Math.max(1, ...spans.map(([span]) => span.startedAt + lengthOf(span) - trace.startedAt))
  return (
    <div class="waterfall">
      {spans.map(([span, depth]) => {
        const { kind, name, startedAt, ms, facts, error } = span
        const status = facts['chimein.status']
        const notes = Object.entries({ ...(error && { error }), ...facts })
        const colour = error || !GOOD.has(status) ? 'red' : (COLOURS[kind] ?? 'grey')
        return (
          <details key={`${kind} ${name} ${startedAt}`}>
            <summary>
              <span class="line" style={{ paddingInlineStart: `${Math.min(depth, 5) * 0.75}rem` }}>
                <span class="dim">{kind}</span> {name} {colour === 'red' && <b>{status ?? t('failed')}</b>}
              </span>
              <span class="track">
                <i
                  class={`fill ${colour} ${ms === undefined ? 'pulsing' : ''}`}
                  style={{
                    left: `min(${(100 * (startedAt - trace.startedAt)) / whole}%, 100% - 3px)`,
                    width: `${(100 * lengthOf(span)) / whole}%`,
                  }}
                />
              </span>
              <span class="dim">{duration(lengthOf(span))}</span>
            </summary>
            {notes.length ? (
              <dl class="facts">
                {notes.map(([key, value]) => (
                  <div key={key}>
                    <dt>{key}</dt>
                    <dd class="said">{String(value)}</dd>
                  </div>
                ))}
              </dl>
            ) : (
              <p class="facts">{t('nothingNoted')}</p>
            )}
          </details>
        )
      })}
    </div>
  )
}

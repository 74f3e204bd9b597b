import type { ComponentChildren } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Reading } from '../client.ts'
import { link } from '../route.ts'
import { t, type Word } from '../words.ts'
import { Icon } from './icon.tsx'

interface Parent {
  children?: ComponentChildren
}

export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'plain'

/** A page's heading. Its children are the page's filters. */
export function Heading({
  title,
  note,
  back,
  children,
}: Parent & { title: string; note?: ComponentChildren; back?: Word }) {
  useEffect(() => {
    document.title = `${title} · Chimein`
  }, [title])
  return (
    <header class="heading">
      <div>
        {back && (
          <a class="back" href={link(back)}>
            <Icon name="back" />
            {t(back)}
          </a>
        )}
        <h1>{title}</h1>
        {note && <div class="dim">{note}</div>}
      </div>
      <div class="filters">{children}</div>
    </header>
  )
}

export const Card = ({ title, aside, children }: Parent & { title?: string; aside?: ComponentChildren }) => (
  <section class="card">
    {title && (
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
    )}
    {children}
  </section>
)

export const Badge = ({ tone = 'plain', children }: Parent & { tone?: Tone }) => (
  <span class={`badge ${tone}`}>{children}</span>
)

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>

/** A row's small print. Members' text may run right to left, so each piece is isolated. */
export const Meta = ({ items }: { items: ComponentChildren[] }) => (
  <p class="meta">{items.map((item, index) => item && <bdi key={index}>{item}</bdi>)}</p>
)

export const Stats = ({ items }: { items: { label: string; value: string; note?: string }[] }) => (
  <dl class="stats">
    {items.map(({ label, value, note }, index) => (
      <div key={index} class="card">
        <dt>{label}</dt>
        <dd class="figure">{value}</dd>
        {note && <dd class="dim">{note}</dd>}
      </div>
    ))}
  </dl>
)

/** Shows a reading's error, above the last data if there is any. */
export function Loaded<Data>({
  reading,
  children,
}: {
  reading: Reading<Data>
  children(data: Data): ComponentChildren
}) {
  const { data, error } = reading
  return (
    <>
      {error && (
        <p class="banner bad said" role="alert">
          {error}
        </p>
      )}
      {data ? children(data) : !error && <p class="empty waiting">{t('loading')}</p>}
    </>
  )
}

export const Tabs = ({ names, current, to }: { names: readonly Word[]; current: string; to(name: string): string }) => (
  <div class="tabs">
    {names.map((name) => (
      <a key={name} href={to(name)} aria-current={name === current ? 'page' : undefined}>
        {t(name)}
      </a>
    ))}
  </div>
)

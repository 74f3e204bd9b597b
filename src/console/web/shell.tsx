import { useEffect, useRef } from 'preact/hooks'
import { useRead } from './client.ts'
import { Approvals } from './pages/approvals.tsx'
import { Chat } from './pages/chat.tsx'
import { Chats } from './pages/chats.tsx'
import { Overview } from './pages/overview.tsx'
import { Panel } from './pages/panel.tsx'
import { Tools } from './pages/tools.tsx'
import { Turn } from './pages/turn.tsx'
import { Turns } from './pages/turns.tsx'
import { Work } from './pages/work.tsx'
import { Icon, type IconName } from './parts/icon.tsx'
import { Empty, Loaded } from './parts/layout.tsx'
import { Preferences } from './parts/preferences.tsx'
import { link, type Route, useRoute } from './route.ts'
import { zone } from './state.ts'
import { t } from './words.ts'

const PAGES = ['overview', 'turns', 'chats', 'tools', 'work', 'approvals'] as const

const TONES = { ok: 'good', degraded: 'warn', down: 'bad' }

function pageAt({ path: [name, id, tab], params }: Route) {
  if (!name || name === 'overview') return <Overview />
  if (name === 'turns') return id ? <Turn key={id} id={Number(id)} /> : <Turns />
  if (name === 'chats') return id ? <Chat key={id} id={Number(id)} tab={tab} /> : <Chats />
  if (name === 'tools') return <Tools />
  if (name === 'work') return <Work tab={id} />
  if (name === 'approvals') return <Approvals />
  if (name === 'panel') return <Panel key={params.id} id={params.id ?? ''} />
  return <Empty>{t('noPage')}</Empty>
}

interface LinkProps {
  to: string
  icon: IconName
  label: string
  isCurrent: boolean
  count?: number
}

function NavLink({ to, icon, label, isCurrent, count = 0 }: LinkProps) {
  return (
    <a href={to} aria-current={isCurrent ? 'page' : undefined}>
      <Icon name={icon} />
      <span>{label}</span>
      {count > 0 && <span class="count">{count}</span>}
    </a>
  )
}

export function Shell() {
  const route = useRoute()
  const shell = useRead('shell', {})
  const { data, error } = shell
  const main = useRef<HTMLElement>(null)
  const [name, id] = route.path
  const place = `${name}/${id}/${route.params.id}`
  const firstPlace = useRef(place)
  if (data) zone.set(data.zone)

  useEffect(() => {
    if (place === firstPlace.current) return
    firstPlace.current = ''
    // As a page load would, for those who use a keyboard or a screen reader.
    main.current?.focus({ preventScroll: true })
    scrollTo(0, 0)
  }, [place])

  const status = error ? 'down' : data?.health.status
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        {t('skip')}
      </button>
      <aside>
        <div class="brand">
          <img src="icon.svg" alt="" width="32" height="32" />
          <div>
            <strong>{data?.name ?? 'Chimein'}</strong>
            {status && <span class={`status ${TONES[status]}`}>{t(`health.${status}`)}</span>}
          </div>
        </div>
        <nav aria-label={t('pages')}>
          {PAGES.map((page) => (
            <NavLink
              key={page}
              to={link(page)}
              icon={page}
              count={page === 'approvals' ? data?.waiting : 0}
              label={t(page)}
              isCurrent={page === (name || 'overview')}
            />
          ))}
          {data?.panels.map(({ id, title }) => (
            <NavLink
              key={id}
              to={link('panel', { id })}
              icon="panel"
              label={title}
              isCurrent={id === route.params.id}
            />
          ))}
        </nav>
        <Preferences />
      </aside>
      <main ref={main} tabIndex={-1}>
        <Loaded reading={data ? { data } : shell}>{() => pageAt(route)}</Loaded>
      </main>
    </div>
  )
}

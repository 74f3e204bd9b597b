import { useEffect, useRef, useState } from 'preact/hooks'
import { useRead } from '../client.ts'
import { numberIn, setParams, useRoute } from '../route.ts'
import { t } from '../words.ts'
import { Icon } from './icon.tsx'
import { Empty, Loaded } from './layout.tsx'

const TYPING_MS = 200
const RARELY_MS = 60_000

export const Switch = ({
  isOn,
  label,
  onChange,
}: {
  isOn: boolean
  label: string
  onChange(isOn: boolean): unknown
}) => (
  <button
    type="button"
    class="switch"
    role="switch"
    aria-checked={isOn}
    aria-label={label}
    onClick={() => onChange(!isOn)}
  />
)

export function Search({
  label,
  value = '',
  onSearch,
}: {
  label: string
  value?: string
  onSearch(text: string): void
}) {
  const timer = useRef<number>(undefined)
  useEffect(() => () => clearTimeout(timer.current), [])
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={value}
      onInput={({ currentTarget: { value } }) => {
        clearTimeout(timer.current)
        timer.current = setTimeout(() => onSearch(value), TYPING_MS)
      }}
    />
  )
}

/** The chat that a page is narrowed to. */
export const useChatFilter = (): number | undefined => numberIn(useRoute().params.chat)

const NameOf = ({ chat }: { chat: number }) => <>{useRead('chat', { chat }, RARELY_MS).data?.chat.name ?? '…'}</>

function ChatChoices({ pick }: { pick(chat?: number): void }) {
  const [search, setSearch] = useState('')
  return (
    <div class="menu card">
      <Search label={t('findChat')} onSearch={setSearch} />
      <div>
        <button type="button" onClick={() => pick()}>
          {t('allChats')}
        </button>
        <Loaded reading={useRead('chats', { search })}>
          {({ rows }) =>
            rows.length ? (
              rows.map(({ chat }) => (
                <button key={chat.id} type="button" onClick={() => pick(chat.id)}>
                  <bdi>{chat.name}</bdi> <small class="dim">{chat.sessionId}</small>
                </button>
              ))
            ) : (
              <Empty>{t('noMatch')}</Empty>
            )
          }
        </Loaded>
      </div>
    </div>
  )
}

export function ChatFilter() {
  const chat = useChatFilter()
  const [isOpen, setOpen] = useState(false)
  const box = useRef<HTMLDivElement>(null)
  const opener = useRef<HTMLButtonElement>(null)

  useEffect(() => {
    if (!isOpen) return
    box.current?.querySelector('input')?.focus()
    const closing = new AbortController()
    const { signal } = closing
    for (const type of ['pointerdown', 'focusin'])
      addEventListener(type, ({ target }) => box.current?.contains(target as Node) || setOpen(false), { signal })
    addEventListener('keydown', ({ key }) => key === 'Escape' && close(), { signal })
    return () => closing.abort()
  }, [isOpen])

  function close() {
    setOpen(false)
    opener.current?.focus()
  }

  function pick(chat?: number) {
    setParams({ chat })
    close()
  }

  return (
    <div class="picker" ref={box}>
      <button type="button" ref={opener} aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span class="line">{chat === undefined ? t('allChats') : <NameOf key={chat} chat={chat} />}</span>
        <Icon name="down" />
      </button>
      {isOpen && <ChatChoices pick={pick} />}
    </div>
  )
}

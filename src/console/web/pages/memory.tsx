import { useEffect, useRef } from 'preact/hooks'
import type { Actions } from '../../api.ts'
import { act, useRead } from '../client.ts'
import { moment } from '../format.ts'
import { Search } from '../parts/controls.tsx'
import { Badge, Card, Empty, Loaded, Meta } from '../parts/layout.tsx'
import { byNumber, List } from '../parts/list.tsx'
import { askFirst } from '../parts/notices.tsx'
import { link, numberIn, setParams, useRoute } from '../route.ts'
import { t, wordFor } from '../words.ts'

function Remembered({ chat, user }: { chat: number; user: string }) {
  const reading = useRead('memory', { chat, user })
  const box = useRef<HTMLDivElement>(null)
  // On a phone it is far from the list, and by keyboard too.
  useEffect(() => box.current?.focus(), [])
  const eraser = (what: Actions['forget']['what'], label: string, question: string) => (
    <button
      type="button"
      class="danger"
      onClick={() => askFirst(question, label, () => act('forget', { chat, user, what }, t('forgotten')))}
    >
      {label}
    </button>
  )
  return (
    <div class="remembered" ref={box} tabIndex={-1}>
      <Loaded reading={reading}>
        {({ name, facts, profile }) => (
          <Card title={name} aside={<span class="dim">{user}</span>}>
            {profile.length > 0 && <p class="bubble said">{profile.join('\n')}</p>}
            {!facts.length && !profile.length && <Empty>{t('noFacts')}</Empty>}
            <ul class="rows">
              {facts.map(({ id, text, source, at }) => (
                <li key={id} class="row">
                  <div>
                    <p class="said">{text}</p>
                    <Meta items={[source, moment(at)]} />
                  </div>
                  {eraser(id, t('forget'), t('forgetFact', text))}
                </li>
              ))}
            </ul>
            <div class="buttons pager">
              {profile.length > 0 && eraser('profile', t('forgetProfile'), t('forgetProfileAsk', name))}
              {eraser('all', t('forgetAll'), t('forgetAllAsk', name))}
            </div>
          </Card>
        )}
      </Loaded>
    </div>
  )
}

export function Memory({ chat }: { chat: number }) {
  const { params } = useRoute()
  const { user, search } = params
  const page = numberIn(params.page) ?? 0
  return (
    <div class="split reverse">
      <Card>
        <Search label={t('findMember')} value={search} onSearch={(search) => setParams({ search })} />
        <List
          reading={useRead('members', { chat, page, search })}
          paging={byNumber(page, (page) => setParams({ page }))}
          empty={t('noMatch')}
        >
          {({ id, name, role, facts }) => (
            <li key={id}>
              <a class="row" href={link(`chats/${chat}/memory`, { ...params, user: id })} aria-current={id === user}>
                <p class="line">
                  <bdi>{name}</bdi> {role !== 'member' && <Badge>{wordFor('member', role)}</Badge>}
                </p>
                <Meta items={[t('factCount', facts)]} />
              </a>
            </li>
          )}
        </List>
      </Card>
      {user ? <Remembered key={user} chat={chat} user={user} /> : <Empty>{t('pickMember')}</Empty>}
    </div>
  )
}

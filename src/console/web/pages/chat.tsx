import type { Answer } from '../../api.ts'
import { useRead } from '../client.ts'
import { moment } from '../format.ts'
import { Badge, Card, Heading, Loaded, Meta, Tabs } from '../parts/layout.tsx'
import { byAge, List } from '../parts/list.tsx'
import { link, numberIn, setParams, useRoute } from '../route.ts'
import { t, wordFor } from '../words.ts'
import { ChatSettings } from './chat-settings.tsx'
import { Memory } from './memory.tsx'

const TABS = ['settings', 'memory', 'messages'] as const

type Line = Answer<'messages'>['rows'][number]

function Messages({ chat }: { chat: number }) {
  const before = numberIn(useRoute().params.before)
  return (
    <Card>
      <List
        reading={useRead('messages', { chat, before })}
        paging={byAge<Line>(
          before,
          (before) => setParams({ before }),
          ({ seq }) => seq,
        )}
        empty={t('noMessages')}
      >
        {({ seq, at, kind, userName, text, turn, why }) => (
          <li key={seq} class="row">
            <div>
              <p class="said">
                <bdi class={kind === 'self' ? 'speaker own' : 'speaker'}>{userName}</bdi> {text}{' '}
                {wordFor('kind', kind) && <Badge>{wordFor('kind', kind)}</Badge>}
              </p>
              <Meta items={[moment(at), why]} />
            </div>
            {turn !== null && <a href={link(`turns/${turn}`)}>{t('turn', turn)}</a>}
          </li>
        )}
      </List>
    </Card>
  )
}

export function Chat({ id, tab = 'settings' }: { id: number; tab?: string }) {
  const reading = useRead('chat', { chat: id })
  return (
    <>
      <Heading title={reading.data?.chat.name ?? t('chat')} note={reading.data?.chat.sessionId} back="chats">
        {(['overview', 'turns', 'work'] as const).map((page) => (
          <a key={page} class="button" href={link(page, { chat: id })}>
            {t(page === 'overview' ? 'usage' : page)}
          </a>
        ))}
      </Heading>
      <Tabs names={TABS} current={tab} to={(name) => link(`chats/${id}/${name}`)} />
      {tab === 'memory' ? (
        <Memory chat={id} />
      ) : tab === 'messages' ? (
        <Messages chat={id} />
      ) : (
        <Loaded reading={reading}>{(chat) => <ChatSettings {...chat} />}</Loaded>
      )}
    </>
  )
}

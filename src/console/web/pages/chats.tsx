import { useRead } from '../client.ts'
import { compact, count, moment } from '../format.ts'
import { Search } from '../parts/controls.tsx'
import { Badge, Card, Heading, Meta } from '../parts/layout.tsx'
import { byNumber, List } from '../parts/list.tsx'
import { link, numberIn, setParams, useRoute } from '../route.ts'
import { t } from '../words.ts'

export function Chats() {
  const { params } = useRoute()
  const page = numberIn(params.page) ?? 0
  const search = params.search
  return (
    <>
      <Heading title={t('chats')}>
        <Search label={t('findChat')} value={search} onSearch={(search) => setParams({ search })} />
      </Heading>
      <Card>
        <List
          reading={useRead('chats', { page, search })}
          paging={byNumber(page, (page) => setParams({ page }))}
          empty={t(search ? 'noMatch' : 'noChats')}
        >
          {({ chat, enabled, lastAt, members, tokens }) => (
            <li key={chat.id}>
              <a class="row" href={link(`chats/${chat.id}`)}>
                <div>
                  <p class="line">
                    <bdi class="speaker">{chat.name}</bdi> {!enabled && <Badge tone="warn">{t('off')}</Badge>}
                  </p>
                  <Meta items={[chat.sessionId, t('memberCount', count(members))]} />
                </div>
                <div class="end">
                  <span>{lastAt !== null && moment(lastAt)}</span>
                  <Meta items={[t('tokensToday', compact(tokens))]} />
                </div>
              </a>
            </li>
          )}
        </List>
      </Card>
    </>
  )
}

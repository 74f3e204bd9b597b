import { useState } from 'preact/hooks'
import type { Answer } from '../../api.ts'
import { act, useRead } from '../client.ts'
import { duration, moment } from '../format.ts'
import { Badge, Card, Heading, Meta, type Tone } from '../parts/layout.tsx'
import { byAge, List, usePages } from '../parts/list.tsx'
import { askFirst } from '../parts/notices.tsx'
import { link } from '../route.ts'
import { t, wordFor } from '../words.ts'
import { LIVE_MS } from './turns.tsx'

const TONES: Record<string, Tone> = { approved: 'good', denied: 'bad' }

function Waiting() {
  return (
    <Card title={t('state.waiting')}>
      <List {...usePages('approvals', {}, LIVE_MS)} empty={t('nothingWaits')}>
        {({ id, chat, askedBy, tool, args, leftMs }) => (
          <li key={id} class="row">
            <div class="stack close">
              <p>
                <strong>{tool}</strong> <span class="dim">#{id}</span>
              </p>
              <pre>{args}</pre>
              <Meta
                items={[
                  <a key="chat" href={link(`chats/${chat.id}/messages`)}>
                    {chat.name}
                  </a>,
                  t('askedBy', askedBy),
                  t('expiresIn', duration(leftMs)),
                ]}
              />
              <div class="buttons">
                <button type="button" class="danger" onClick={() => act('decide', { id, ending: 'denied' })}>
                  {t('deny')}
                </button>
                <button
                  type="button"
                  class="primary"
                  // The list moves as calls end, so a click may land on another than the one that was read.
                  onClick={() =>
                    askFirst(t('approveAsk', `#${id} ${tool}\n${args}`), t('approve'), () =>
                      act('decide', { id, ending: 'approved' }),
                    )
                  }
                >
                  {t('approve')}
                </button>
              </div>
            </div>
          </li>
        )}
      </List>
    </Card>
  )
}

function Decided() {
  const [before, setBefore] = useState<number>()
  return (
    <Card title={t('decisions')}>
      <List
        reading={useRead('decisions', { before })}
        paging={byAge<Answer<'decisions'>['rows'][number]>(before, setBefore, ({ id }) => id)}
        empty={t('noDecisions')}
      >
        {({ id, at, chat, action, subject, askedBy, decidedBy }) => (
          <li key={id} class="row">
            <div>
              <p class="said">
                <code>{subject}</code>
              </p>
              <Meta
                items={[
                  moment(at),
                  chat.name,
                  askedBy && t('askedBy', askedBy),
                  decidedBy && t('decidedBy', decidedBy),
                ]}
              />
            </div>
            <Badge tone={TONES[action]}>{wordFor('decision', action) ?? action}</Badge>
          </li>
        )}
      </List>
    </Card>
  )
}

export const Approvals = () => (
  <>
    <Heading title={t('approvals')} note={t('aboutApprovals')} />
    <Waiting />
    <Decided />
  </>
)

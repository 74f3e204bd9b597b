import type { Answer, Prompt } from '../../api.ts'
import { useRead } from '../client.ts'
import { count, duration, moment, money, percent } from '../format.ts'
import { Card, Empty, Heading, Loaded, Meta, Stats } from '../parts/layout.tsx'
import { Waterfall } from '../parts/waterfall.tsx'
import { link } from '../route.ts'
import { t, wordFor } from '../words.ts'
import { Asked, EndingBadge, LIVE_MS } from './turns.tsx'

function PromptText({ isExact, messages, tools }: Prompt) {
  return (
    <div class="stack">
      <p class="dim">{t(isExact ? 'promptExact' : 'promptRetraced')}</p>
      {tools.length > 0 && (
        <div>
          <h3>{t('toolsOffered')}</h3>
          <pre>{tools.join(', ')}</pre>
        </div>
      )}
      {messages.map(({ role, text }, index) => (
        <div key={index}>
          <h3>{wordFor('role', role) ?? role}</h3>
          <pre>{text}</pre>
        </div>
      ))}
    </div>
  )
}

function Details(turn: Answer<'turn'>) {
  const { userName, replies, why, ms, usage, trace, prompt, now } = turn
  return (
    <>
      <Card>
        <div class="stack">
          <p class="bubble said">
            <bdi class="speaker">{userName}</bdi>
            <Asked {...turn} />
          </p>
          {replies.map((reply, index) => (
            <p key={index} class="bubble own said">
              {reply}
            </p>
          ))}
          <p>
            <EndingBadge {...turn} /> {why}
          </p>
        </div>
      </Card>
      {usage && usage.calls > 0 && (
        <Stats
          items={[
            {
              label: t('time'),
              value: duration(ms ?? now - (trace?.startedAt ?? now)),
              note: `${t('calls')}: ${usage.calls}`,
            },
            {
              label: t('tokens'),
              value: count(usage.input + usage.output),
              note: `${t('output')}: ${count(usage.output)}`,
            },
            {
              label: t('cacheHits'),
              value: percent(usage.cached / usage.input || 0),
              note: t('tokenCount', count(usage.cached)),
            },
            { label: t('cost'), value: usage.cost ? money(usage.cost) : '–' },
          ]}
        />
      )}
      <Card title={t('waterfall')}>
        {trace ? <Waterfall trace={trace} now={now} /> : <Empty>{t('noTrace')}</Empty>}
      </Card>
      <Card title={t('prompt')}>{prompt ? <PromptText {...prompt} /> : <Empty>{t('noPrompt')}</Empty>}</Card>
    </>
  )
}

export function Turn({ id }: { id: number }) {
  const reading = useRead('turn', { id }, LIVE_MS)
  const { data } = reading
  return (
    <>
      <Heading
        title={t('turn', data?.id ?? id)}
        back="turns"
        note={
          data && (
            <Meta
              items={[
                moment(data.at),
                <a key="chat" href={link(`chats/${data.chat.id}/messages`)}>
                  {data.chat.name}
                </a>,
              ]}
            />
          )
        }
      />
      <Loaded reading={reading}>{(turn) => <Details {...turn} />}</Loaded>
    </>
  )
}

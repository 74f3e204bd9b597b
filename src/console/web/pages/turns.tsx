import type { Ending, TurnRow } from '../../api.ts'
import { useRead } from '../client.ts'
import { compact, duration, moment } from '../format.ts'
import { ChatFilter, useChatFilter } from '../parts/controls.tsx'
import { Badge, Card, Heading, Meta, type Tone } from '../parts/layout.tsx'
import { byAge, List } from '../parts/list.tsx'
import { link, numberIn, setParams, useRoute } from '../route.ts'
import { t, wordFor } from '../words.ts'

export const LIVE_MS = 1500

const TONES: Record<Ending, Tone> = {
  running: 'busy',
  answered: 'good',
  held: 'plain',
  notice: 'bad',
  cancelled: 'warn',
  merged: 'plain',
}

export const EndingBadge = ({ ending, isWaiting }: Pick<TurnRow, 'ending' | 'isWaiting'>) =>
  isWaiting ? (
    <Badge tone="warn">{t('state.waiting')}</Badge>
  ) : (
    <Badge tone={TONES[ending]}>{t(`ending.${ending}`)}</Badge>
  )

/** A task's words are dropped when its turn ends. */
export const Asked = ({ text, origin, agent }: Pick<TurnRow, 'text' | 'origin' | 'agent'>) =>
  text ? text : <span class="dim">{[wordFor('origin', origin) ?? t('noText'), agent].join(' ')}</span>

function Row({ id, at, chat, userName, origin, agent, text, ending, isWaiting, why, ms, usage, tools }: TurnRow) {
  const isUsual = ending === 'running' || (ending === 'answered' && origin !== 'remark' && origin !== 'follow-up')
  return (
    <a class="row" href={link(`turns/${id}`)}>
      <div>
        <p class="line">
          <bdi class="speaker">{userName}</bdi> <Asked {...{ text, origin, agent }} />
        </p>
        <Meta items={[moment(at), chat.name, tools.length > 0 && <code>{tools.join(', ')}</code>, !isUsual && why]} />
      </div>
      <div class="end">
        <EndingBadge ending={ending} isWaiting={isWaiting} />
        <Meta
          items={[
            ms !== undefined && duration(ms),
            usage?.input ? t('tokenCount', compact(usage.input + usage.output)) : '',
          ]}
        />
      </div>
    </a>
  )
}

export function Turns() {
  const { params } = useRoute()
  const chat = useChatFilter()
  const before = numberIn(params.before)
  const ending = params.ending as Ending | undefined
  const reading = useRead('turns', { chat, before, ending }, LIVE_MS)
  return (
    <>
      <Heading
        title={t('turns')}
        note={before === undefined && !reading.error && <span class="status good">{t('live')}</span>}
      >
        {chat !== undefined && <a href={link(`chats/${chat}/messages`)}>{t('unaddressed')}</a>}
        <ChatFilter />
        <select
          aria-label={t('ending')}
          value={ending ?? ''}
          onChange={({ currentTarget }) => setParams({ ending: currentTarget.value })}
        >
          <option value="">{t('anyEnding')}</option>
          {(Object.keys(TONES) as Ending[]).map((each) => (
            <option key={each} value={each}>
              {t(`ending.${each}`)}
            </option>
          ))}
        </select>
      </Heading>
      <Card>
        <List
          reading={reading}
          paging={byAge<TurnRow>(
            before,
            (before) => setParams({ before }),
            ({ id }) => id,
          )}
          empty={t(ending ? 'noMatch' : 'noTurns')}
        >
          {(turn) => (
            <li key={turn.id}>
              <Row {...turn} />
            </li>
          )}
        </List>
      </Card>
    </>
  )
}

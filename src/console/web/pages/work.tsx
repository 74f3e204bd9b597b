import type { WorkRow } from '../../api.ts'
import { act } from '../client.ts'
import { duration, moment } from '../format.ts'
import { ChatFilter, useChatFilter } from '../parts/controls.tsx'
import { Badge, Card, Heading, Meta, Tabs } from '../parts/layout.tsx'
import { List, usePages } from '../parts/list.tsx'
import { askFirst } from '../parts/notices.tsx'
import { Waterfall } from '../parts/waterfall.tsx'
import { link } from '../route.ts'
import { t } from '../words.ts'
import { Goals, Subagents } from './agents.tsx'
import { LIVE_MS } from './turns.tsx'

interface Props {
  chat: number | undefined
}

const Cancel = ({ id, chat, label }: WorkRow) => (
  <button
    type="button"
    class="danger"
    onClick={() =>
      askFirst(t('cancelAsk', `${id} · ${label}`), t('cancelIt'), () => act('cancel', { chat: chat.id, id }))
    }
  >
    {t('cancel')}
  </button>
)

function Running({ chat }: Props) {
  return (
    <Card title={t('runningNow')}>
      <List {...usePages('running', { chat }, LIVE_MS)} empty={t('nothingRuns')}>
        {(work) => (
          <li key={work.id} class="row">
            <div>
              <p class="said">
                {work.id.startsWith('t') ? (
                  <a href={link(`turns/${work.id.slice(1)}`)}>{work.label || work.id}</a>
                ) : (
                  work.label
                )}{' '}
                {work.tasks.map((task, index) => (
                  <Badge key={index} tone="busy">
                    {task}
                  </Badge>
                ))}
              </p>
              <Meta items={[work.id, moment(work.since), work.chat.name, work.userName]} />
            </div>
            <Cancel {...work} />
          </li>
        )}
      </List>
    </Card>
  )
}

function Schedules({ chat }: Props) {
  return (
    <Card>
      <List {...usePages('schedules', { chat })} empty={t('noSchedules')}>
        {(job) => (
          <li key={job.id} class="row">
            <div>
              <p class="said">
                <span class="speaker">{moment(job.dueAt)}</span> {job.label}{' '}
                {job.state !== 'waiting' && (
                  <Badge tone={job.state === 'running' ? 'busy' : 'bad'}>{t(`job.${job.state}`)}</Badge>
                )}
              </p>
              <Meta items={[job.id, job.chat.name, job.userName, job.job, job.cron && <code>{job.cron}</code>]} />
            </div>
            <Cancel {...job} />
          </li>
        )}
      </List>
    </Card>
  )
}

function Runs({ chat }: Props) {
  return (
    <Card>
      <List {...usePages('runs', { chat })} empty={t('noRuns')}>
        {({ id, chat, trace, hasFailed }) => (
          <li key={id}>
            <details>
              <summary class="row">
                <div>
                  <p class="line">{trace.name}</p>
                  <Meta items={[moment(trace.startedAt), chat.name, duration(trace.ms ?? 0)]} />
                </div>
                <Badge tone={hasFailed ? 'bad' : 'good'}>{t(hasFailed ? 'failed' : 'done')}</Badge>
              </summary>
              <Waterfall trace={trace} />
            </details>
          </li>
        )}
      </List>
    </Card>
  )
}

const TABS = { schedules: Schedules, runs: Runs, subagents: Subagents, goals: Goals }

export function Work({ tab }: { tab?: string }) {
  const chat = useChatFilter()
  const names = Object.keys(TABS) as (keyof typeof TABS)[]
  const current = names.find((name) => name === tab) ?? 'schedules'
  const Tab = TABS[current]
  return (
    <>
      <Heading title={t('work')}>
        <ChatFilter />
      </Heading>
      <div key={chat} class="stack">
        <Running chat={chat} />
        <Tabs names={names} current={current} to={(name) => link(`work/${name}`, { chat })} />
        <Tab chat={chat} />
      </div>
    </>
  )
}

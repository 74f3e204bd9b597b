import type { Answer } from '../../api.ts'
import { useRead } from '../client.ts'
import { count, duration, hour } from '../format.ts'
import { Columns, sum } from '../parts/charts.tsx'
import { Badge, Card, Heading, Loaded, Meta, Stats } from '../parts/layout.tsx'
import { link } from '../route.ts'
import { zone } from '../state.ts'
import { t } from '../words.ts'
import { Usage } from './usage.tsx'

function Connections({ accounts, models, tools, brokenTools }: Answer<'overview'>) {
  return (
    <Card title={t('connections')}>
      <ul class="rows">
        {accounts.map(({ platform, id, name, isOnline }) => (
          <li key={`${platform}:${id}`} class="row">
            <div class="inline">
              <strong>{platform}</strong>
              <Meta items={[name, id]} />
            </div>
            <Badge tone={isOnline ? 'good' : 'bad'}>{t(isOnline ? 'online' : 'offline')}</Badge>
          </li>
        ))}
        {models.map(({ id, name, outage }) => (
          <li key={id} class="row">
            <div class="inline">
              <strong>{name}</strong>
              <Meta items={[id, outage]} />
            </div>
            <Badge tone={outage ? 'bad' : 'good'}>{t(outage ? 'modelDown' : 'modelUp')}</Badge>
          </li>
        ))}
        {tools > 0 && (
          <li>
            <a class="row" href={link('tools')}>
              <strong>{t('tools')}</strong>
              <Badge tone={brokenTools ? 'warn' : 'good'}>{t('readyOf', `${tools - brokenTools}/${tools}`)}</Badge>
            </a>
          </li>
        )}
      </ul>
    </Card>
  )
}

function Activity(overview: Answer<'overview'>) {
  const { chats, messages, running, unsent, schedules, brokenTools, hours } = overview
  const answered = sum(hours.map((each) => each.answered))
  const turns = answered + sum(hours.map(({ other }) => other))
  return (
    <>
      {overview.fault && <p class="banner bad">{overview.fault}</p>}
      {brokenTools > 0 && (
        <a class="banner warn" href={link('tools')}>
          {t('brokenTools', brokenTools)}
        </a>
      )}
      <Stats
        items={[
          { label: t('messages24'), value: count(messages), note: t('inChats', count(chats)) },
          { label: t('turns24'), value: count(turns), note: t('answeredOf', count(answered)) },
          { label: t('runningNow'), value: count(running), note: t('unsent', count(unsent)) },
          { label: t('schedules'), value: count(schedules) },
        ]}
      />
      <div class="split">
        <Columns
          title={t('activity')}
          total={count(turns)}
          series={[
            { name: t('ending.answered'), colour: 'indigo' },
            { name: t('notAnswered'), colour: 'grey' },
          ]}
          columns={hours.map(({ at, answered, other }) => ({ label: hour(at), values: [answered, other] }))}
          format={count}
        />
        <Connections {...overview} />
      </div>
    </>
  )
}

export function Overview() {
  const reading = useRead('overview', {})
  const upFor = reading.data && `${t('upFor', duration(reading.data.upMs))} · `
  return (
    <>
      <Heading title={t('overview')} note={[upFor, t('timesIn', zone.value)]} />
      <Loaded reading={reading}>{(overview) => <Activity {...overview} />}</Loaded>
      <Usage />
    </>
  )
}

import type { Answer, Usage as Used } from '../../api.ts'
import { useRead } from '../client.ts'
import { compact, day, money, percent } from '../format.ts'
import { Bar, Columns, sum } from '../parts/charts.tsx'
import { ChatFilter, useChatFilter } from '../parts/controls.tsx'
import { Card, Loaded } from '../parts/layout.tsx'
import { link, numberIn, setParams, useRoute } from '../route.ts'
import { t } from '../words.ts'

const RANGES = [7, 30, 90]
const EVERY_MS = 30_000

const tokensOf = ({ input, output }: Used) => input + output
const hitsOf = ({ cached, input }: Pick<Used, 'cached' | 'input'>) => (input ? cached / input : 0)

function ByDay({ days }: Answer<'usage'>) {
  const total = (key: keyof Used) => sum(days.map((each) => each[key]))
  const columns = (valuesOf: (used: Used) => number[]) =>
    days.map((each) => ({ label: day(each.day), values: valuesOf(each) }))
  return (
    <div class="thirds">
      <Columns
        title={t('tokens')}
        total={compact(sum(days.map(tokensOf)))}
        series={[
          { name: t('cached'), colour: 'teal' },
          { name: t('input'), colour: 'indigo' },
          { name: t('output'), colour: 'amber' },
        ]}
        columns={columns(({ cached, input, output }) => [cached, input - cached, output])}
        format={compact}
        empty={t('noUsage')}
      />
      <Columns
        title={t('cost')}
        total={money(total('cost'))}
        series={[{ name: t('cost'), colour: 'amber' }]}
        columns={columns(({ cost }) => [cost])}
        format={money}
        empty={total('calls') ? t('noPrices') : undefined}
      />
      <Columns
        title={t('cacheHits')}
        total={percent(hitsOf({ cached: total('cached'), input: total('input') }))}
        series={[{ name: t('cacheHits'), colour: 'teal' }]}
        columns={columns((used) => [hitsOf(used)])}
        format={percent}
        most={1}
      />
    </div>
  )
}

function ByChat({ chats }: Answer<'usage'>) {
  const mostTokens = Math.max(...chats.map(tokensOf))
  const mostCost = Math.max(...chats.map(({ cost }) => cost))
  return (
    <Card title={t('byChat')}>
      <table class="bars">
        <thead>
          <tr>
            {(['chat', 'tokens', 'cost', 'cacheHits'] as const).map((word) => (
              <th key={word}>{t(word)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {chats.map((used) => (
            <tr key={used.chat.id}>
              <td class="line">
                <a href={link(`chats/${used.chat.id}`)} title={used.chat.sessionId}>
                  {used.chat.name}
                </a>
              </td>
              <td>
                <Bar share={tokensOf(used) / mostTokens} colour="indigo" text={compact(tokensOf(used))} />
              </td>
              <td>
                <Bar share={used.cost / mostCost} colour="amber" text={money(used.cost)} />
              </td>
              <td>
                <Bar share={hitsOf(used)} colour="teal" text={percent(hitsOf(used))} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  )
}

export function Usage() {
  const days = numberIn(useRoute().params.days) ?? 30
  const reading = useRead('usage', { days, chat: useChatFilter() }, EVERY_MS)
  return (
    <>
      <div class="heading">
        <h2>{t('usage')}</h2>
        <div class="filters">
          <ChatFilter />
          <div class="segments">
            {RANGES.map((range) => (
              <button
                key={range}
                type="button"
                aria-pressed={range === days}
                onClick={() => setParams({ days: range })}
              >
                {t('days', range)}
              </button>
            ))}
          </div>
        </div>
      </div>
      <Loaded reading={reading}>
        {(usage) => (
          <>
            <ByDay {...usage} />
            {usage.chats.length > 0 && <ByChat {...usage} />}
          </>
        )}
      </Loaded>
    </>
  )
}

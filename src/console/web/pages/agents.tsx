import { act } from '../client.ts'
import { compact } from '../format.ts'
import { Badge, Card, Meta, type Tone } from '../parts/layout.tsx'
import { List, usePages } from '../parts/list.tsx'
import { askFirst } from '../parts/notices.tsx'
import { link } from '../route.ts'
import { t, wordFor } from '../words.ts'

const TONES: Record<string, Tone> = { running: 'busy', working: 'busy', done: 'good', failed: 'bad' }

const State = ({ state }: { state: string }) => (
  <Badge tone={TONES[state] ?? 'warn'}>{wordFor('state', state) ?? state}</Badge>
)

export function Subagents({ chat }: { chat: number | undefined }) {
  return (
    <Card>
      <List {...usePages('subagents', { chat })} empty={t('noSubagents')}>
        {({ id, name, label, state, userName, chat }) => (
          <li key={id}>
            <a class="row" href={link(`turns/${id.slice(1)}`)}>
              <div>
                <p class="line">
                  <span class="speaker">{name}</span> {label}
                </p>
                <Meta items={[id, chat.name, userName]} />
              </div>
              <State state={state} />
            </a>
          </li>
        )}
      </List>
    </Card>
  )
}

export function Goals({ chat }: { chat: number | undefined }) {
  return (
    <Card>
      <List {...usePages('goals', { chat })} empty={t('noGoals')}>
        {({ chat, userId, userName, text, todos, state, steps, tokens }) => (
          <li key={`${chat.id} ${userId}`} class="row">
            <div>
              <p class="said">
                <bdi class="speaker">{userName}</bdi> {text} <State state={state} />
              </p>
              {todos.map(({ text, isDone }, index) => (
                <p key={index} class={isDone ? 'said dim' : 'said'}>
                  {isDone ? '✓' : '○'} {text}
                </p>
              ))}
              <Meta items={[chat.name, t('stepCount', steps), t('tokenCount', compact(tokens))]} />
            </div>
            <button
              type="button"
              class="danger"
              onClick={() =>
                askFirst(t('clearGoalAsk', text), t('clear'), () => act('clearGoal', { chat: chat.id, user: userId }))
              }
            >
              {t('clear')}
            </button>
          </li>
        )}
      </List>
    </Card>
  )
}

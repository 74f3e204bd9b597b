import { useState } from 'preact/hooks'
import type { Answer, ChatSettings as Settings } from '../../api.ts'
import { act } from '../client.ts'
import { Switch } from '../parts/controls.tsx'
import { Card } from '../parts/layout.tsx'
import { t } from '../words.ts'
import { ToolLists } from './tools.tsx'

const LANGUAGES: Record<string, string> = { en: 'English', 'zh-CN': '简体中文' }

const LEVELS = ['readonly', 'review', 'full'] as const

type Choice = 'language' | 'model' | 'agent' | 'level'

export function ChatSettings({ chat: { id: chat }, settings, defaults, models, agents }: Answer<'chat'>) {
  // Only what the operator has touched is sent, so an admin's change from the chat meanwhile stays.
  const [edits, setEdits] = useState<Partial<Record<Exclude<keyof Settings, 'enabled'>, string>>>({})
  const field = (name: keyof typeof edits) => ({
    value: edits[name] ?? settings[name] ?? '',
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setEdits({ ...edits, [name]: currentTarget.value }),
  })
  const choice = (name: Choice, options: [value: string, label: string][]) => (
    <label>
      {t(name)}
      <select {...field(name)}>
        {options.map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
    </label>
  )

  async function save(event: Event) {
    event.preventDefault()
    const changes = Object.entries(edits).map(([name, text]) => [
      name,
      text.trim() ? (name === 'talk' ? Number(text) : text) : null,
    ])
    if (await act('configure', { chat, ...Object.fromEntries(changes) })) setEdits({})
  }

  return (
    <div class="halves">
      <Card
        title={t('enabled')}
        aside={
          <Switch
            isOn={settings.enabled}
            label={t('enabled')}
            onChange={(enabled) => act('configure', { chat, enabled })}
          />
        }
      >
        <form class="stack" onSubmit={save}>
          {choice(
            'model',
            models.map(({ id, name }) => [id, `${name} (${id})`]),
          )}
          {choice('language', [['', t('byDefault', LANGUAGES[defaults.language])], ...Object.entries(LANGUAGES)])}
          {choice(
            'level',
            LEVELS.map((level) =>
              level === defaults.level ? ['', t('byDefault', t(`level.${level}`))] : [level, t(`level.${level}`)],
            ),
          )}
          {agents.length > 0 &&
            choice('agent', [['', t('none')], ...agents.map((name): [string, string] => [name, name])])}
          <label>
            {t('talk')}
            <input
              type="number"
              min="0"
              max="1"
              step="any"
              placeholder={t('byDefault', defaults.talk)}
              {...field('talk')}
            />
            <small class="dim">{t('talkHint')}</small>
          </label>
          <label>
            {t('persona')}
            <textarea rows={4} {...field('persona')} />
            <small class="dim">{t('personaHint')}</small>
          </label>
          <div class="buttons">
            <button type="submit" class="primary" disabled={!Object.keys(edits).length}>
              {t('save')}
            </button>
          </div>
        </form>
      </Card>
      <div class="stack">
        <ToolLists chat={chat} />
      </div>
    </div>
  )
}

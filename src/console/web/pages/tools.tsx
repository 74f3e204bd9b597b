import type { ToolRow } from '../../api.ts'
import { act, useRead } from '../client.ts'
import { count } from '../format.ts'
import { ChatFilter, Switch, useChatFilter } from '../parts/controls.tsx'
import { Badge, Card, Empty, Heading, Loaded, Meta, type Tone } from '../parts/layout.tsx'
import { t } from '../words.ts'

const EVERY_MS = 2000
const FEW = 4

const TONES: Record<ToolRow['state'], Tone> = {
  ready: 'good',
  stale: 'warn',
  out: 'bad',
  loading: 'busy',
  connecting: 'busy',
  down: 'bad',
  invalid: 'bad',
  off: 'plain',
}

function Rows({ tools, chat }: { tools: ToolRow[]; chat: number | undefined }) {
  return (
    <ul class="rows">
      {tools.map(({ name, bundle, state, why, detail, brings, offIn, isOn }) => (
        <li key={name} class="row">
          <div>
            <p class="said">
              <strong>{name}</strong> <Badge tone={TONES[state]}>{t(`tool.${state}`)}</Badge>
            </p>
            {why && <p class="said sentence">{why}</p>}
            {detail && <pre class="fault">{detail}</pre>}
            {brings.length > FEW && (
              <details>
                <summary class="more">{t('showAll', brings.length)}</summary>
                <pre>{brings.join('\n')}</pre>
              </details>
            )}
            <Meta
              items={[
                brings.length > 0 && brings.length <= FEW && <code>{brings.join(', ')}</code>,
                offIn > 0 && t('offIn', count(offIn)),
              ]}
            />
          </div>
          {state === 'down' && (
            <button type="button" onClick={() => act('restartServer', { name }, t('done'))}>
              {t('retry')}
            </button>
          )}
          {chat !== undefined && bundle && isOn !== undefined && (
            <Switch
              isOn={isOn}
              label={t('offerHere', name)}
              onChange={(isOn) => act('switchTool', { chat, name: bundle, isOn })}
            />
          )}
        </li>
      ))}
    </ul>
  )
}

/** With a chat, each row has its switch for that chat. */
export function ToolLists({ chat }: { chat: number | undefined }) {
  return (
    <Loaded reading={useRead('tools', { chat }, EVERY_MS)}>
      {({ folders, servers, serversProblem, skills }) => (
        <>
          <Card title={t('folders')}>
            {folders.length ? <Rows tools={folders} chat={chat} /> : <Empty>{t('noFolders')}</Empty>}
          </Card>
          <Card title={t('servers')}>
            {serversProblem && <pre class="fault">{serversProblem}</pre>}
            {servers.length ? <Rows tools={servers} chat={chat} /> : <Empty>{t('noServers')}</Empty>}
          </Card>
          {skills.length > 0 && (
            <Card title={t('skills')}>
              <Rows tools={skills} chat={chat} />
            </Card>
          )}
        </>
      )}
    </Loaded>
  )
}

export function Tools() {
  const chat = useChatFilter()
  return (
    <>
      <Heading title={t('tools')} note={chat === undefined && t('pickForSwitches')}>
        <ChatFilter />
      </Heading>
      <ToolLists key={chat} chat={chat} />
    </>
  )
}

import { Accounts } from '../chat/accounts.ts'
import { Courier } from '../chat/courier.ts'
import { Inbound } from '../chat/inbound.ts'
import { Loops } from '../chat/loops.ts'
import { Mutes, muteSchema } from '../chat/mutes.ts'
import { Outbox, outboxSchema } from '../chat/outbox.ts'
import { PictureFiles } from '../chat/picture-files.ts'
import { Pictures } from '../chat/pictures.ts'
import { Recorder } from '../chat/recorder.ts'
import { Roles } from '../chat/roles.ts'
import { Speakers } from '../chat/speakers.ts'
import { Superusers } from '../chat/superusers.ts'
import { commandIn } from '../features/commands/commands.ts'
import { refreshMenus } from '../features/platforms/menus.ts'
import { alertWhenOffline } from '../features/platforms/offline-alerts.ts'
import { isOwnCommand } from '../features/platforms/own-commands.ts'
import { alertWhenStalled } from '../features/platforms/storage-alerts.ts'
import { showTyping } from '../features/platforms/typing.ts'
import { SuperuserCodes } from '../features/superusers/codes.ts'
import { messagePartsSchema } from '../history/messages.ts'
import { Access, accessSchema } from '../turn/access.ts'
import { Gate } from '../turn/gate.ts'
import type { Base } from './base.ts'

export const chatSchemas = [outboxSchema, messagePartsSchema, muteSchema, accessSchema]

/** The way in from the platforms, and the way out. */
export function wireChat(base: Base) {
  const { koishi, settings, clock, logger, translate, notice, name } = base
  const { store, chats, people, messages, tracer, activity } = base
  const { redact } = base.environment
  const accounts = new Accounts(koishi)
  const mutes = new Mutes({ store, accounts, clock })
  const files = new PictureFiles(base.dataDir, settings.MEDIA_QUOTA_MB * 2 ** 20, logger)
  const pictures = new Pictures({ koishi, accounts, messages, people, files })
  const recorder = new Recorder({ messages, people, files, clock, botName: settings.BOT_NAME })
  const roles = new Roles({ accounts, people, clock })

  const courier = new Courier({ accounts, mutes, clock, logger, redact, intervalMs: settings.SEND_INTERVAL_MS })
  const outbox = new Outbox({ store, chats, messages, recorder, accounts, mutes, courier, clock, logger, redact })
  const superusers = new Superusers({ accounts, chats, outbox, logger, people })
  const codes = new SuperuserCodes({ accounts, chats, people, outbox, superusers, clock, logger, translate })

  const callsBot = (text: string) => name.test(text) || isOwnCommand(koishi, settings.COMMAND_PREFIX, text)
  const access = new Access({
    store,
    accounts,
    chats,
    people,
    outbox,
    notice,
    lists: settings,
    callsBot,
    takesCode: codes.take,
  })
  const speakers = new Speakers({ accounts, chats, mutes, clock })
  const inbound = new Inbound({
    accounts,
    chats,
    people,
    messages,
    recorder,
    speakers,
    pictures,
    name,
    isCommand: (text) => commandIn(koishi, settings.COMMAND_PREFIX, text) !== undefined,
  })
  const gate = new Gate({
    access,
    activity,
    messages,
    people,
    mutes,
    clock,
    loops: new Loops(messages),
    turnsPerMinute: settings.USER_TURNS_PER_MINUTE,
  })

  showTyping(koishi, tracer, accounts)
  refreshMenus(koishi, accounts)
  const seconds = settings.OFFLINE_ALERT_SECONDS
  if (seconds) alertWhenOffline(koishi, { accounts, superusers, clock, logger, translate, seconds })
  alertWhenStalled({ store, superusers, clock, translate })
  koishi.on('dispose', () => {
    mutes.close()
    pictures.close()
  })
  return { accounts, files, pictures, recorder, roles, inbound, outbox, access, gate, superusers, mutes }
}

export type ChatParts = ReturnType<typeof wireChat>

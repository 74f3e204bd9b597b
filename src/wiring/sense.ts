import { followInstructions } from '../features/preferences/instructions.ts'
import { Preferences } from '../features/preferences/preferences.ts'
import { FollowUps } from '../features/sense/follow-ups.ts'
import { Remarks } from '../features/sense/remarks.ts'
import { Sense } from '../features/sense/sense.ts'
import type { Chat } from '../history/chats.ts'
import { OFFLINE } from '../models/presets.ts'
import { ToolModel } from '../models/tool-model.ts'
import { QuietHours } from '../time/quiet-hours.ts'
import type { Base } from './base.ts'
import type { ModelParts } from './models.ts'

/** When the bot speaks unasked, and what each chat has chosen. */
export function wireSense(base: Base, { models, isNearLimit, modelNameIn }: ModelParts) {
  const { settings, dataDir, clock, zone, logger, name, store, messages, tracer, activity } = base
  const preferences = new Preferences(store, settings.BOT_LOCALE)
  const instructions = followInstructions(dataDir, logger)
  const quiet = new QuietHours(zone, settings.QUIET_HOURS)
  const followUps = new FollowUps({
    store,
    messages,
    activity,
    tracer,
    clock,
    name,
    windowMs: settings.FOLLOW_UP_SECONDS * 1000,
  })
  const remarks = new Remarks({
    store,
    clock,
    quiet,
    botName: settings.BOT_NAME,
    probabilityIn: (chat) => preferences.of(chat).talkativeness ?? settings.REPLY_PROBABILITY,
    canAfford: (chat) => modelNameIn(chat) !== OFFLINE && !isNearLimit(chat),
    async askCheaply({ about: { chat }, span, signal }, question) {
      const model = new ToolModel(models, { chat, userId: undefined, purpose: 'joining in', span }, signal, 'cheap')
      return (await model.invoke([question])).text
    },
  })

  function notesOnChat(chat: Chat): string[] {
    const { persona } = preferences.of(chat)
    return persona ? [`This chat's admins chose your persona, within the rules above: ${persona}`] : []
  }
  return {
    sense: new Sense(followUps, remarks),
    preferences,
    quiet,
    notesOnChat,
    instructions: instructions.current,
    stop: instructions.stop,
  }
}

export type SenseParts = ReturnType<typeof wireSense>

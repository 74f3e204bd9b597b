import type { BaseChatModel } from '@langchain/core/language_models/chat_models'
import { Budgets, budgetSchema } from '../features/budget/budgets.ts'
import { budgetCommand } from '../features/budget/command.ts'
import { EMBEDDING, Ledger, ledgerSchema } from '../features/budget/ledger.ts'
import { budgetStrings } from '../features/budget/strings.ts'
import { createAlarm } from '../features/models/alarm.ts'
import { choiceSchema, ModelChoices } from '../features/models/choices.ts'
import { modelCommands } from '../features/models/commands.ts'
import type { Chat } from '../history/chats.ts'
import { Allowances } from '../models/allowances.ts'
import { Descriptions, descriptionSchema } from '../models/descriptions.ts'
import { Endpoint } from '../models/endpoint.ts'
import { Models } from '../models/models.ts'
import { OfflineModel } from '../models/offline.ts'
import { MAIN, type Profile, profileWarnings, readProfiles } from '../models/profiles.ts'
import { Providers } from '../models/providers.ts'
import { Requests } from '../models/requests.ts'
import { Roster } from '../models/roster.ts'
import { Slots } from '../models/slots.ts'
import { estimateTokens } from '../models/usage.ts'
import type { Schema } from '../store/migrate.ts'
import { Attachments } from '../turn/attachments.ts'
import { LeftOut, leftOutSchema } from '../turn/left-out.ts'
import { Prompts } from '../turn/prompt.ts'
import { Retreats } from '../turn/retreats.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'

export const modelSchemas: Schema[] = [choiceSchema, descriptionSchema, ledgerSchema, budgetSchema, leftOutSchema]

function wireBudgets({ settings, store, chats, clock, zone, logger, translate }: Base, { superusers }: ChatParts) {
  const speak = translate(budgetStrings)
  const ledger = new Ledger(store, chats, () => zone.day(clock.now()))
  const budgets = new Budgets({
    store,
    ledger,
    logger,
    speak,
    defaults: {
      user: settings.USER_DAILY_TOKENS,
      group: settings.GROUP_DAILY_TOKENS,
      total: settings.TOTAL_DAILY_TOKENS,
    },
    tellSuperusers: (text) => superusers.tell(text),
  })
  return { budgets, ledger, command: budgetCommand({ budgets, ledger, zone: zone.name, speak }) }
}

/** The way to the models. `own` replaces those that the settings name. */
export function wireModels(base: Base, chat: ChatParts, own: BaseChatModel | undefined) {
  const { settings, environment, clock, zone, logger, translate, name, store, messages } = base
  const ownEndpoint = own && Endpoint.own(own, clock)
  for (const warning of profileWarnings(environment.values)) logger.warn('%s', warning)
  const profiles = ownEndpoint ? [ownEndpoint.profile] : readProfiles(settings, environment.values)

  const providers = new Providers(environment, () => new OfflineModel(translate))
  // Neither the login nor the first question has to wait for it.
  if (!own) chat.accounts.once('online', () => providers.prepare(profiles.find(({ id }) => id === MAIN) as Profile))
  const choices = new ModelChoices(store)
  const roster = new Roster({
    profiles,
    fallbacks: settings.MODEL_FALLBACKS,
    open: (profile) => ownEndpoint ?? new Endpoint(profile, () => providers.clientOf(profile), clock),
    choiceIn: choices.in,
  })
  const { budgets, ledger, command: budget } = wireBudgets(base, chat)
  const { redact } = environment
  const allowances = new Allowances(budgets)
  const models = new Models({
    roster,
    providers,
    clock,
    requests: new Requests({ slots: new Slots(settings.MODEL_CONCURRENCY), meter: allowances, clock, redact }),
    descriptions: new Descriptions(store),
    alarm: createAlarm({ tell: (text) => chat.superusers.tell(text), clock, logger }, translate),
    failoverMs: settings.MODEL_FAILOVER_SECONDS * 1000,
  })

  const leftOut = new LeftOut(store, clock)
  const prompts = new Prompts({
    messages,
    contexts: base.contexts,
    leftOut,
    clock,
    zone,
    name,
    attachments: new Attachments({ models, pictures: chat.pictures, messages, clock, logger }),
    retreats: new Retreats(models, leftOut, translate),
    botName: settings.BOT_NAME,
    locale: settings.BOT_LOCALE,
  })

  const listModels = providers.listModels.bind(providers)
  return {
    models,
    prompts,
    roster,
    budgets,
    allowances,
    isConfigured: (model: string) => roster.matching(model).length > 0,
    ledger,
    providers,
    commands: [
      ...modelCommands({ roster, choices, openToAdmins: settings.MODEL_CHOICES, listModels }, translate),
      budget,
    ],
    meterEmbedding(place: Chat, model: string, text: string) {
      const caller = { chat: place, userId: undefined, purpose: EMBEDDING, span: undefined }
      ledger.add(caller, model, { input: estimateTokens(text), cached: 0, output: 0, cost: undefined })
    },
    forgetUsage: (place: Chat, userId: string) => ledger.forget(place, userId),
    modelNameIn: (place: Chat) => roster.chosenIn(place).profile.name,
    /** Whether a chat, the whole bot or the given person has used most of today's budget. */
    isNearLimit: (place: Chat, userId?: string) => budgets.isNearLimit(place, userId),
    /** For when the folders are loaded. Throws a `SetupError` if a profile names a provider that none of them added. */
    checkProviders: () => providers.check(own ? [] : profiles),
  }
}

export type ModelParts = ReturnType<typeof wireModels>

import type { Bot } from '../sdk/koishi.ts'
import { discordDriver } from './discord/driver.ts'
import { toDiscord } from './discord/markup.ts'
import { DEFAULT_DRIVER, type Driver } from './driver.ts'
import { onebotDriver } from './onebot/driver.ts'
import { telegramDriver } from './telegram/driver.ts'
import { DEFAULT_TRAITS, type Traits } from './traits.ts'
import { zapryDriver } from './zapry/driver.ts'

const local: Traits = {
  ...DEFAULT_TRAITS,
  isLocal: true,
  isOpenToStrangers: false,
  sendIntervalMs: 0,
  linksExpire: false,
}

const zapry: Traits = { ...DEFAULT_TRAITS, textLimit: 4096, hasButtons: true, linksExpire: false }

const TRAITS: Record<string, Traits> = {
  terminal: local,
  test: local,
  library: local,
  onebot: { ...DEFAULT_TRAITS, isOpenToStrangers: false, textLimit: 3000, hasInlinePictures: true, hasBundles: true },
  zapry,
  telegram: {
    ...zapry,
    pacesByGroup: true,
    hasStyles: true,
    // Only supergroups number their messages alike for everyone.
    sharesIds: ({ guildId }) => /^-100\d{10}/.test(guildId ?? ''),
  },
  discord: {
    ...DEFAULT_TRAITS,
    sizeOf: (part) => toDiscord(part).length,
    hasStyles: true,
    hasButtons: true,
    sharesIds: () => true,
  },
}

const DRIVERS: Record<string, Driver> = {
  onebot: onebotDriver,
  telegram: telegramDriver,
  zapry: zapryDriver,
  discord: discordDriver,
}

export const traitsOf = (platform: string): Traits => TRAITS[platform] ?? DEFAULT_TRAITS

/** By adapter, since a bridge such as Satori reaches these platforms too, in its own way. */
export const driverOf = (bot: Bot): Driver => DRIVERS[bot.adapterName] ?? DEFAULT_DRIVER

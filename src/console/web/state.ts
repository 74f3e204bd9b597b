import { useEffect, useState } from 'preact/hooks'

/** A value that outlives any one component. Those that `use` it are drawn again when it is set. */
export class Shared<Value> {
  #value: Value
  readonly #watchers = new Set<(value: Value) => void>()

  constructor(value: Value) {
    this.#value = value
  }

  get value(): Value {
    return this.#value
  }

  set(value: Value): void {
    this.#value = value
    for (const watcher of this.#watchers) watcher(value)
  }

  watch(watcher: (value: Value) => void): () => void {
    this.#watchers.add(watcher)
    return () => void this.#watchers.delete(watcher)
  }
}

export function useShared<Value>(shared: Shared<Value>): Value {
  const [value, setValue] = useState(shared.value)
  useEffect(() => {
    setValue(shared.value)
    return shared.watch(setValue)
  }, [shared])
  return value
}

/** One that this browser remembers. */
function remembered<Value extends string>(name: string, fallback: Value): Shared<Value> {
  // With the path, since a proxy may serve several bots under one name.
  const key = `${location.pathname}${name}`
  const shared = new Shared((localStorage.getItem(key) as Value | null) ?? fallback)
  shared.watch((value) => localStorage.setItem(key, value))
  return shared
}

export const token = remembered<string>('token', '')
export const language = remembered<'en' | 'zh-CN'>('language', navigator.language.startsWith('zh') ? 'zh-CN' : 'en')
export const theme = remembered<'auto' | 'light' | 'dark'>('theme', 'auto')

/** The bot's time zone, in which all times are shown. */
export const zone = new Shared<string | undefined>(undefined)

export const toast = new Shared<{ text: string; isError?: boolean } | undefined>(undefined)

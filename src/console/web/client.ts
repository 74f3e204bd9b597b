import { useEffect, useState } from 'preact/hooks'
import type { Actions, Answer, Query, Reads } from '../api.ts'
import { type Params, queryOf } from './route.ts'
import { language, Shared, toast, token, useShared } from './state.ts'
import { t } from './words.ts'

/** Counts the operator's changes. After each, all that is shown is read again. */
const changes = new Shared(0)

export const wasRefused = new Shared(false)

async function request<Body>(path: string, init: RequestInit): Promise<Body> {
  const used = token.value
  const headers = { authorization: `Bearer ${encodeURIComponent(used)}`, 'accept-language': language.value }
  const response = await fetch(`api/${path}`, { ...init, headers }).catch(() => undefined)
  if (response?.status === 401 && used === token.value) {
    wasRefused.set(true)
    token.set('')
  }
  // A proxy's own error page is no JSON.
  const body = await response?.json().catch(() => undefined)
  if (!response?.ok || !body) throw new Error(body?.error ?? t('unreachable'))
  return body
}

export interface Reading<Data> {
  data?: Data
  error?: string
}

/** Reads now, and again every `everyMs` while the tab is in sight. The last answer stays until the next is in. */
export function useRead<Name extends keyof Reads>(
  name: Name,
  query: Query<Name>,
  everyMs = 5000,
): Reading<Answer<Name>> {
  const [reading, setReading] = useState<Reading<Answer<Name>>>({})
  const path = name + queryOf(query as Params)
  const change = useShared(changes)
  const locale = useShared(language)

  useEffect(() => {
    const leaving = new AbortController()
    const { signal } = leaving
    let timer: number | undefined
    async function read() {
      const next = await request<Answer<Name>>(path, { signal }).then(
        (data) => ({ data, error: undefined }),
        (error: Error) => ({ error: error.message }),
      )
      if (signal.aborted) return
      setReading((last) => ({ ...last, ...next }))
      timer = setTimeout(() => {
        if (document.hidden) document.addEventListener('visibilitychange', read, { once: true, signal })
        else void read()
      }, everyMs)
    }
    void read()
    return () => {
      leaving.abort()
      clearTimeout(timer)
    }
  }, [path, everyMs, change, locale])
  return reading
}

/** Tells the operator how it went, and gives whether it worked. */
export async function act<Name extends keyof Actions>(
  name: Name,
  body: Actions[Name],
  done = t('saved'),
): Promise<boolean> {
  try {
    const { said } = await request<{ said?: string }>(name, { method: 'POST', body: JSON.stringify(body) })
    toast.set({ text: said ?? done })
    return true
  } catch (error) {
    toast.set({ text: (error as Error).message, isError: true })
    return false
  } finally {
    changes.set(changes.value + 1)
  }
}

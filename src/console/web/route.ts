import { Shared, token, useShared } from './state.ts'

export type Params = Record<string, string | number | undefined>

export interface Route {
  path: string[]
  params: Record<string, string>
}

export function queryOf(params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, String(value)]],
  )
  return given.length ? `?${new URLSearchParams(given)}` : ''
}

export const link = (path: string, params: Params = {}): string => `#/${path}${queryOf(params)}`

function read(): Route {
  // The link from `chimein console`. Its token leaves the address bar at once.
  const [, given] = /^#token=(.+)/.exec(location.hash) ?? []
  if (given) {
    token.set(given)
    history.replaceState(null, '', link(''))
  }
  const [path = '', query] = location.hash.slice(2).split('?')
  return { path: path.split('/'), params: Object.fromEntries(new URLSearchParams(query)) }
}

const route = new Shared(read())
addEventListener('hashchange', () => route.set(read()))

export const useRoute = (): Route => useShared(route)

/** Changes filters and pages, which live in the address so that Back and reload keep them. */
export function setParams(changes: Params): void {
  const { path, params } = route.value
  location.replace(link(path.join('/'), { ...params, page: undefined, before: undefined, ...changes }))
}

export const numberIn = (text: string | undefined): number | undefined => (text ? Number(text) : undefined)

import { types } from 'node:util'
import { Context } from '../sdk/koishi.ts'

const ORIGINAL = Symbol.for('cordis.original')

/** Koishi hands listeners proxies, which make each property read many times slower. */
export function unproxied<Value>(value: Value): Value {
  const original = typeof value === 'object' && types.isProxy(value) && (value as { [ORIGINAL]?: Value })[ORIGINAL]
  return original ? unproxied(original) : value
}

/**
 * For each property that is read from an object with a `ctx` of its own, Koishi derives a context and a proxy, so that
 * the object's methods may use its maker's services. A session's use none, and a listener's `session.ctx` is its own.
 */
const disown = (session: unknown) => Reflect.set(unproxied(session as object), 'ctx', undefined)

/**
 * Koishi's context, with a shorter way to its events. Koishi reaches `emit` through several new proxies and a
 * stack trace on each call, and wraps a session once more for each event that hands it on. Here each listener gets
 * what it would have got: the session, in one proxy that is bound to the listener's own context.
 */
export class DirectContext extends Context {
  override emit(...args: unknown[]) {
    if (args[0] === 'internal/session') disown(args[1])
    return unproxied(this.lifecycle).emit(...args.map(unproxied))
  }

  override bail(...args: unknown[]) {
    return unproxied(this.lifecycle).bail(...args.map(unproxied))
  }

  override serial(...args: unknown[]) {
    return unproxied(this.lifecycle).serial(...args.map(unproxied))
  }
}

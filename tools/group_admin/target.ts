import type { AskingMessage, ToolContext } from 'chimein'

const fold = (name: string) => name.normalize('NFKC').trim().replace(/^@/, '').toLowerCase()

/** The people whom the asker's own message points at. A mention inside something forwarded is someone else's. */
function pointedAt({ elements, quote }: AskingMessage): { id: string; name?: string }[] {
  const mentioned = elements.filter(({ type, attrs }) => type === 'at' && attrs.id)
  return [
    ...mentioned.map(({ attrs }) => ({ id: String(attrs.id), name: attrs.name })),
    ...(quote?.userId ? [{ id: quote.userId, name: quote.userName }] : []),
  ]
}

/** The id of the person whom the model named. Throws unless that is the asker, or someone their message points at. */
export async function findTarget(ctx: ToolContext, message: AskingMessage, who: string): Promise<string> {
  const allowed = [{ id: ctx.userId }, ...pointedAt(message)].filter(({ id }) => id !== ctx.bot?.selfId)
  const known = await ctx.members.find(who).catch(() => undefined)
  const members = await ctx.members.list()
  // Anyone can take another's name, so all who fit count, and more than one is no answer.
  const fitting = allowed.filter(({ id, name }: { id: string; name?: string }) => {
    const names = [id, name, members.find((member) => member.id === id)?.name]
    return id === known?.id || names.some((each) => each && fold(each) === fold(who))
  })
  const [id, ...more] = new Set(fitting.map((person) => person.id))
  if (more.length) throw new Error(`"${who}" fits several people. Give one id of: ${[id, ...more].join(', ')}`)
  if (id) return id
  throw new Error(`the asker's own message doesn't mention or quote "${who}". Ask them to do so in a new message.`)
}

import { type FolderContext, type Health, type Picture, type ToolBundle, tool, z } from 'chimein'
import { draw, JOB_TIMEOUT_MS, QUOTA, type Wish } from './draw.ts'
import { Order } from './order.ts'
import { probe } from './service.ts'
import { type Context, settings } from './settings.ts'
import { strings } from './strings.ts'

export { settings }

export const jobs = { draw }

const REFERENCE_TYPES = ['image/png', 'image/jpeg', 'image/webp']

/** Models say "none" as null, "" or [""], and give one handle bare, or still in its `[picture …]` tag. */
function tidyHandles(given: unknown): unknown[] {
  const handles = [given]
    .flat()
    .flatMap((item) => (typeof item === 'string' ? item.replace(/\[picture /g, '').split(/[\s,"[\]]+/) : item))
  return [...new Set(handles.filter(Boolean))]
}

const schema = z.object({
  prompt: z.string().trim().min(1).max(4000),
  // Shown as a plain list, and read more loosely. LangChain can't show a `z.preprocess`.
  references: z
    .unknown()
    .meta({ type: 'array', items: { type: 'string' }, description: 'Handles of pictures or avatars to start from' })
    .transform(tidyHandles)
    .pipe(z.array(z.string()).max(8))
    .optional(),
})

export const healthcheck = (ctx: FolderContext<typeof settings>): Promise<Health> => probe(ctx.settings)

export function build(ctx: Context): ToolBundle {
  const generateImage = tool(({ prompt, references = [] }, { signal }) => start(ctx, prompt, references, signal), {
    name: 'generate_image',
    description: 'Draws or edits one picture and posts it later. It costs money: use it only when asked to.',
    schema,
  })
  return { name: 'gpt_image_agent', tools: [generateImage], toolLimits: [{ toolName: 'generate_image', runLimit: 3 }] }
}

async function start(ctx: Context, prompt: string, handles: string[], signal: AbortSignal): Promise<string> {
  // Now, not in the job: links expire, and the model can still mend a wrong handle.
  const pictures = await Promise.all(handles.map((handle) => readReference(ctx, handle)))
  await Order.sweep(ctx)
  signal.throwIfAborted()

  const { memberDailyLimit: perMember, chatDailyLimit: perChat } = ctx.settings
  const quota = await ctx.quota.take(QUOTA, { perMember, perChat })
  if (!quota.ok) {
    const limit = quota.spent === 'member' ? perMember : perChat
    return `Not drawn: this ${quota.spent} has reached the daily limit of ${limit}. It resets at midnight.`
  }

  const order = new Order(ctx)
  try {
    await order.reach({ stage: 'waiting' })
    const wish: Wish = { orderId: order.id, prompt, references: [] }
    for (const [index, { bytes, type }] of pictures.entries()) {
      const file = `reference-${index}`
      await order.save(file, bytes)
      wish.references.push({ file, type })
    }
    await ctx.jobs.start('draw', wish, { label: strings[ctx.locale].label + prompt, timeoutMs: JOB_TIMEOUT_MS })
  } catch (error) {
    await ctx.quota.refund(QUOTA)
    await order.remove()
    ctx.signal.throwIfAborted()
    // A file error names paths on the server.
    ctx.logger.error("Can't store a picture's job: %s", (error as Error).message)
    return "Not drawn: the work couldn't be stored."
  }
  ctx.markSent()
  return "Started. The picture will be posted by itself in a minute or so. Say so briefly; you haven't seen it."
}

async function readReference(ctx: Context, handle: string): Promise<Picture> {
  const picture = await ctx.media.read(handle)
  if (REFERENCE_TYPES.includes(picture.type)) return picture
  throw new Error(`${handle} is ${picture.type}, but a reference must be PNG, JPEG or WebP`)
}

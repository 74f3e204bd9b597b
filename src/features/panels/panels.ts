import type { Locale } from '../../sdk/context.ts'
import type { Panel } from '../../sdk/panel.ts'
import type { Folder } from '../../toolbox/folder.ts'

export const titleOf = ({ title }: Panel, locale: Locale): string =>
  typeof title === 'string' ? title : (title?.[locale] ?? title?.en)

/** The pages that folders have added to the console. */
export class Panels {
  /** An id stays the same over a reload, so that an open page does too. */
  readonly byId = new Map<string, { folder: Folder; panel: Panel }>()

  /** Gives the undo. */
  add(folder: Folder, panel: Panel): () => void {
    const title = panel && titleOf(panel, 'en')
    if (typeof title !== 'string' || !title.trim() || typeof panel.render !== 'function')
      throw new TypeError('a panel needs a title and a render function')
    const id = `${folder.name}:${title}`
    if (this.byId.has(id)) throw new Error(`this folder has two panels named ${title}`)
    this.byId.set(id, { folder, panel })
    return () => void this.byId.delete(id)
  }
}

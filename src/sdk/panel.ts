/** All that a panel shows is text. No value is ever read as markup. */
export type PanelBlock =
  | { type: 'text'; title?: string; text: string }
  /** A row of large figures. */
  | { type: 'stats'; title?: string; items: { label: string; value: string | number }[] }
  /** At most 1,000 rows. The console pages them. */
  | { type: 'table'; title?: string; columns: string[]; rows: (string | number | boolean | null)[][] }
  /** A bar for each item, at most 100. */
  | { type: 'bars'; title?: string; items: { label: string; value: number }[] }
  /** Runs the panel's action of that name, after asking `confirm` if it is given. */
  | { type: 'button'; label: string; action: string; confirm?: string }

/** A folder's own page in the web console. Its code runs in the bot, and only while the operator looks. */
export interface Panel {
  title: string | { en: string; 'zh-CN': string }
  /** It has 3 s. If it throws, the page shows the error. */
  render(viewer: { locale: 'en' | 'zh-CN' }): PanelBlock[] | Promise<PanelBlock[]>
  /** What buttons do. Each has 30 s, and a string that it gives is shown to the operator. */
  actions?: Record<string, (viewer: { locale: 'en' | 'zh-CN' }) => unknown>
}

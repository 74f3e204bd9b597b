import { styleText } from 'node:util'

/** Whether a person sits at a terminal that can be drawn on. */
export const isInteractive = (): boolean =>
  Boolean(process.stdin.isTTY && process.stdout.isTTY) && process.env.TERM !== 'dumb'

export type Style = Parameters<typeof styleText>[0]

/** Leaves text plain in a pipe, and under `NO_COLOR`. */
export const paint = (style: Style, text: string): string =>
  process.stdout.hasColors?.() ? styleText(style, text) : text

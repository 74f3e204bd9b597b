import type { BaseMessage } from '@langchain/core/messages'

/** A message's `text`. That getter runs even a plain string through every vendor's translator. */
export const textOf = (message: BaseMessage): string =>
  typeof message.content === 'string' ? message.content : message.text

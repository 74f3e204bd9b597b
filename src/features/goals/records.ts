import type { Chat, Chats } from '../../history/chats.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import type { Commission } from '../../turn/work.ts'

export const goalSchema: Schema = {
  part: 'goals',
  steps: [
    `CREATE TABLE goals (
       chat INTEGER NOT NULL,
       userId TEXT NOT NULL,
       userName TEXT NOT NULL,
       askedAt INTEGER NOT NULL, -- the command's seq
       text TEXT NOT NULL,
       todos TEXT NOT NULL, -- JSON
       state TEXT NOT NULL,
       requestId TEXT UNIQUE, -- of the turn that works on it now
       steps INTEGER NOT NULL,
       tokens INTEGER NOT NULL,
       toldAt INTEGER NOT NULL,
       PRIMARY KEY (chat, userId)
     ) STRICT`,
  ],
}

export interface Todo {
  text: string
  /** Set once it is done. */
  result?: string
  /** Whether a try was begun and broken off. */
  wasCut?: boolean
}

/** Why a goal is paused. */
export type Pause = 'steps' | 'tokens' | 'budget' | 'failed' | 'stopped' | 'blocked'

/** Each person has one in a chat at most. */
export interface Goal extends Commission {
  /** The command's place in the history. */
  askedAt: number
  text: string
  /** None until the plan is made. */
  todos: Todo[]
  state: 'working' | 'done' | Pause
  requestId: string | null
  /** Both since it was begun or last resumed. */
  steps: number
  tokens: number
  /** When the chat last heard of it. */
  toldAt: number
}

export const nextTodo = ({ todos }: Goal): Todo | undefined => todos.find(({ result }) => result === undefined)

type Row = Omit<Goal, 'chat' | 'todos'> & { chat: number; todos: string }

export class GoalRecords {
  readonly #store: Store
  readonly #chats: Chats

  constructor(store: Store, chats: Chats) {
    this.#store = store
    this.#chats = chats
  }

  /** Those of one chat, or of all. */
  list(chat?: Chat): Goal[] {
    return chat ? this.#select('chat = ?', chat.id) : this.#select('true')
  }

  /** The goal that a turn works on, unless it was cleared meanwhile. */
  of(requestId: string): Goal | undefined {
    return this.#select('requestId = ?', requestId)[0]
  }

  save(goal: Goal): void {
    this.#store.write(
      'REPLACE INTO goals VALUES (@chat, @userId, @userName, @askedAt, @text, @todos, @state, @requestId, @steps, @tokens, @toldAt)',
      { ...goal, chat: goal.chat.id, todos: JSON.stringify(goal.todos) },
    )
  }

  spend(requestId: string, tokens: number): void {
    this.#store.writeOrKeep('UPDATE goals SET tokens = tokens + ? WHERE requestId = ?', tokens, requestId)
  }

  remove({ chat, userId }: Goal): void {
    this.#store.write('DELETE FROM goals WHERE chat = ? AND userId = ?', chat.id, userId)
  }

  #select(where: string, ...params: unknown[]): Goal[] {
    return this.#store.all<Row>(`SELECT * FROM goals WHERE ${where}`, ...params).map((row) => ({
      ...row,
      chat: this.#chats.byId(row.chat),
      todos: JSON.parse(row.todos),
      depth: 0,
      isUnasked: false,
    }))
  }
}

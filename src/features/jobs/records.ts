import type { Chat, Chats } from '../../history/chats.ts'
import type { Schema } from '../../store/migrate.ts'
import type { Store } from '../../store/store.ts'
import type { Commission } from '../../turn/work.ts'

export const jobSchema: Schema = {
  part: 'jobs',
  steps: [
    `CREATE TABLE jobs (
       id INTEGER PRIMARY KEY AUTOINCREMENT, -- members cancel by id, so none is used twice
       folder TEXT NOT NULL,
       name TEXT NOT NULL,
       label TEXT NOT NULL,
       payload TEXT,
       chat INTEGER NOT NULL,
       userId TEXT NOT NULL,
       userName TEXT NOT NULL,
       depth INTEGER NOT NULL,
       isUnasked INTEGER NOT NULL,
       cron TEXT,
       timezone TEXT NOT NULL,
       attempts INTEGER NOT NULL,
       timeoutMs INTEGER NOT NULL,
       dueAt INTEGER NOT NULL,
       isSetAside INTEGER NOT NULL DEFAULT 0,
       -- The rest describe the current run.
       requestId TEXT NOT NULL,
       tries INTEGER NOT NULL DEFAULT 0,
       failures INTEGER NOT NULL DEFAULT 0,
       cuts INTEGER NOT NULL DEFAULT 0
     ) STRICT;
     CREATE INDEX jobs_by_time ON jobs (dueAt) WHERE NOT isSetAside;
     CREATE INDEX jobs_by_chat ON jobs (chat, dueAt);

     -- What the current run has done already, so that a later try doesn't do it again.
     CREATE TABLE job_deeds (
       job INTEGER NOT NULL,
       deed TEXT NOT NULL,
       result TEXT NOT NULL,
       PRIMARY KEY (job, deed)
     ) STRICT, WITHOUT ROWID;`,
  ],
}

export interface JobRecord extends Commission {
  id: number
  folder: string
  name: string
  label: string
  payload: string | null
  cron: string | null
  timezone: string
  attempts: number
  timeoutMs: number
  dueAt: number
  isSetAside: number
  requestId: string
  tries: number
  failures: number
  cuts: number
}

/** What members and folders know a job by. */
export const publicIdOf = ({ id }: JobRecord): string => `j${id}`

export const payloadOf = ({ payload }: JobRecord): unknown => (payload === null ? undefined : JSON.parse(payload))

export type NewJob = Omit<JobRecord, 'id' | 'isSetAside' | 'tries' | 'failures' | 'cuts'>

type Row = Omit<JobRecord, 'chat'> & { chat: number }

export class JobRecords {
  readonly #store: Store
  readonly #chats: Chats

  constructor(store: Store, chats: Chats) {
    this.#store = store
    this.#chats = chats
  }

  add(job: NewJob): JobRecord {
    const id = this.#store.insert(
      `INSERT INTO jobs (folder, name, label, payload, chat, userId, userName, depth, isUnasked, cron, timezone, attempts, timeoutMs, dueAt, requestId)
       VALUES (@folder, @name, @label, @payload, @chat, @userId, @userName, @depth, @isUnasked, @cron, @timezone, @attempts, @timeoutMs, @dueAt, @requestId)`,
      { ...job, chat: job.chat.id, isUnasked: Number(job.isUnasked) },
    )
    return { ...job, id, isSetAside: 0, tries: 0, failures: 0, cuts: 0 }
  }

  get(id: number): JobRecord | undefined {
    return this.#select('id = ?', id)[0]
  }

  in(chat: Chat): JobRecord[] {
    return this.#select('chat = ? ORDER BY dueAt, id', chat.id)
  }

  countIn(chat: Chat): number {
    return this.#store.get<{ count: number }>('SELECT count(*) AS count FROM jobs WHERE chat = ?', chat.id)?.count ?? 0
  }

  /** Ids of the jobs that fall due after `since`, up to and at `until`. */
  dueBetween(since: number, until: number): number[] {
    return this.#store
      .all<{ id: number }>(
        'SELECT id FROM jobs WHERE NOT isSetAside AND dueAt > ? AND dueAt <= ? ORDER BY dueAt, id',
        since,
        until,
      )
      .map(({ id }) => id)
  }

  firstDueAfter(time: number): number | undefined {
    return this.#store.get<{ dueAt: number }>(
      'SELECT dueAt FROM jobs WHERE NOT isSetAside AND dueAt > ? ORDER BY dueAt LIMIT 1',
      time,
    )?.dueAt
  }

  update(job: JobRecord, changes: Partial<JobRecord>): void {
    const { id, dueAt, isSetAside, requestId, tries, failures, cuts } = Object.assign(job, changes)
    this.#store.write(
      'UPDATE jobs SET dueAt = ?, isSetAside = ?, requestId = ?, tries = ?, failures = ?, cuts = ? WHERE id = ?',
      [dueAt, isSetAside, requestId, tries, failures, cuts, id],
    )
  }

  remove(job: JobRecord): void {
    this.#store.write('DELETE FROM jobs WHERE id = ?', job.id)
    this.forgetDeeds(job)
  }

  deed(job: JobRecord, deed: string): { result: string } | undefined {
    return this.#store.get('SELECT result FROM job_deeds WHERE job = ? AND deed = ?', job.id, deed)
  }

  addDeed(job: JobRecord, deed: string, result: string): void {
    this.#store.write('INSERT OR REPLACE INTO job_deeds VALUES (?, ?, ?)', job.id, deed, result)
  }

  forgetDeeds(job: JobRecord): void {
    this.#store.write('DELETE FROM job_deeds WHERE job = ?', job.id)
  }

  commit(): void {
    this.#store.commit()
  }

  saved(): Promise<void> {
    return this.#store.saved()
  }

  writable(): Promise<void> {
    return this.#store.writable()
  }

  #select(where: string, param: number): JobRecord[] {
    return this.#store
      .all<Row>(`SELECT * FROM jobs WHERE ${where}`, param)
      .map((row) => ({ ...row, chat: this.#chats.byId(row.chat), isUnasked: Boolean(row.isUnasked) }))
  }
}

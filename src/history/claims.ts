import { hash, randomInt } from 'node:crypto'
import type { Schema } from '../store/migrate.ts'
import type { Store } from '../store/store.ts'

export const CODE_LIFE_MINUTES = 30

export const claimSchema: Schema = {
  part: 'claims',
  steps: [
    `CREATE TABLE claimed_superusers (
       name TEXT PRIMARY KEY, -- platform:userId
       claimedAt INTEGER NOT NULL
     ) STRICT, WITHOUT ROWID;

     CREATE TABLE superuser_codes (hash TEXT PRIMARY KEY, expiresAt INTEGER NOT NULL) STRICT, WITHOUT ROWID;`,
  ],
}

/** Looser than a code, so that one with a slip in it stays out of the history too. */
export const findCode = (text: string): string | undefined => /su-\d[\d-]{9,}/i.exec(text)?.[0]

const hashOf = (code: string) => hash('sha256', code.replace(/\D/g, ''))

/** One-time codes, and the superusers whom they made. Nothing is cached, since the command line writes here too. */
export class Claims {
  readonly #store: Store

  constructor(store: Store) {
    this.#store = store
  }

  issueCode(now: number): string {
    const code = ['SU', ...Array.from({ length: 3 }, () => String(randomInt(10_000)).padStart(4, '0'))].join('-')
    this.#store.write('DELETE FROM superuser_codes WHERE expiresAt <= ?', now)
    this.#store.write('INSERT INTO superuser_codes VALUES (?, ?)', hashOf(code), now + CODE_LIFE_MINUTES * 60_000)
    this.#store.commit()
    return code
  }

  /** Gives whether the code was valid. If so, it ends, and so does any other that is still lying in a log. */
  spendCode(code: string, now: number): boolean {
    const isValid = this.#store.get('SELECT 1 FROM superuser_codes WHERE hash = ? AND expiresAt > ?', hashOf(code), now)
    if (isValid) this.voidCodes()
    return Boolean(isValid)
  }

  voidCodes(): void {
    this.#store.write('DELETE FROM superuser_codes')
  }

  has(name: string): boolean {
    return Boolean(this.#store.get('SELECT 1 FROM claimed_superusers WHERE name = ?', name))
  }

  all(): { name: string; claimedAt: number }[] {
    return this.#store.all('SELECT * FROM claimed_superusers ORDER BY claimedAt')
  }

  add(name: string, now: number): void {
    this.#store.write('INSERT OR IGNORE INTO claimed_superusers VALUES (?, ?)', name, now)
  }

  remove(name: string): boolean {
    return this.#store.write('DELETE FROM claimed_superusers WHERE name = ?', name).changes > 0
  }
}

import { clip, oneLine } from '../../text/clip.ts'
import { createLabels, speakerOf } from '../../text/speakers.ts'
import type { Zone } from '../../time/zone.ts'
import { SILENCE_MS } from './scoring.ts'
import type { Found, Hit } from './search.ts'

const LINE_CHARACTERS = 500
const LEAD_CHARACTERS = 150
const LONGEST_PASSAGE = 6
export const HEADING_SIZE = '[2027-01-31 18:05 Sun]\n'.length

type Said = Pick<Hit, 'kind' | 'userId' | 'userName' | 'text'>

/** A long text is shown from just before the first word that was looked for. */
function excerpt(text: string, terms: string[]): string {
  if (text.length <= LINE_CHARACTERS) return text
  const lower = text.toLowerCase()
  const at = terms.map((term) => lower.indexOf(term.replace(/(?<=...)i$/, ''))).find((index) => index >= 0) ?? 0
  return at < LINE_CHARACTERS - LEAD_CHARACTERS ? text : `…${text.slice(at - LEAD_CHARACTERS)}`
}

/** Writes messages for the model. Each is one line, and only the host writes before its first colon. */
export class Transcript {
  readonly #zone: Zone
  readonly label = createLabels()

  constructor(zone: Zone) {
    this.#zone = zone
  }

  line(said: Said, terms: string[] = []): string {
    const text = oneLine(clip(excerpt(said.text, terms), 2 * LINE_CHARACTERS), LINE_CHARACTERS)
    return `${speakerOf(said, this.label)}: ${text.toWellFormed()}`
  }

  heading(time: number): string {
    return `[${this.#zone.minute(time)}]`
  }

  /** As many hits as fit, best first. One that lies next to a better one joins it, and so needs no heading. */
  passages({ hits, terms }: Found, characters: number): string[] {
    const passages: { hit: Hit; line: string }[][] = []
    let left = characters
    for (const hit of hits) {
      const line = this.line(hit, terms)
      const follows = (a?: Hit, b?: Hit) => a && b && b.seq - a.seq === 1 && Math.abs(b.time - a.time) <= SILENCE_MS
      const open = passages.filter(({ length }) => length < LONGEST_PASSAGE)
      const before = open.find((passage) => follows(passage.at(-1)?.hit, hit))
      // A weaker match never stands above the best one.
      const after = open.find((passage) => follows(hit, passage[0]?.hit) && !(hit.isMatch && passage === passages[0]))
      const size = line.length + 1 + (before || after ? 0 : HEADING_SIZE)
      if (size > left) continue
      left -= size
      if (before) before.push({ hit, line })
      else if (after) after.unshift({ hit, line })
      else passages.push([{ hit, line }])
    }
    return passages.flatMap((passage) => [this.heading(passage[0]?.hit.time ?? 0), ...passage.map(({ line }) => line)])
  }
}

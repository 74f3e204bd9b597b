import { cpus, loadavg } from 'node:os'

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]

export async function timed(work) {
  const start = performance.now()
  await work()
  return performance.now() - start
}

/** The times of `count` runs, one after another. */
export async function timesOf(count, work) {
  const all = []
  for (let run = 0; run < count; run++) all.push(await timed(() => work(run)))
  return all
}

export const medianMs = async (count, work) => percentile(await timesOf(count, work), 0.5)

/** Numbers between 0 and 1, the same in every run. */
export function seeded(state = 1) {
  return () => {
    state = (state * 48_271) % 2_147_483_647
    return state / 2_147_483_647
  }
}

/** Prints `{ column: { row: figure } }` as a table, under the machine that it was measured on. */
export function show(title, columns) {
  const rows = {}
  for (const [column, figures] of Object.entries(columns))
    for (const [row, figure] of Object.entries(figures))
      rows[row] = { ...rows[row], [column]: Number(figure.toPrecision(3)) }
  const machine = `${cpus().length} × ${cpus()[0].model.trim()}, Node ${process.versions.node}`
  console.log(`\n${title} (${machine}, load ${loadavg()[0].toFixed(1)})`)
  console.table(rows)
}

// Fails if an import points up the layers, or a shipped folder reaches into the host.
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative, sep } from 'node:path'
import ts from 'typescript'

/** From the top down. Each may import itself and those after it. */
const LAYERS = [
  'cli',
  'testing',
  'library',
  'app.ts',
  'plugin.ts',
  'wiring',
  'console',
  'host.ts',
  'host-parts.ts',
  'features',
  'turn',
  'toolbox',
  'agent',
  'models',
  'chat',
  'trace',
  'history',
  'store',
  'config',
  'files',
  'time',
  'text',
  'index.ts',
  'sdk',
]

const sourcesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((path) => /\.tsx?$/.test(path) && !path.includes('node_modules'))
    .map((path) => join(dir, path))

const targetsOf = (file) =>
  ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName))

const topOf = (root, file) => relative(root, file).split(sep)[0]
const depthOf = (file) => LAYERS.indexOf(topOf('src', file))

const faults = [
  ...sourcesIn('src').flatMap((file) =>
    depthOf(file) < 0
      ? `${file} is in no layer: add it to scripts/check-imports.js`
      : targetsOf(file).flatMap((target) =>
          depthOf(target) < depthOf(file) ? `${file} imports ${target}, which is above it` : [],
        ),
  ),
  ...sourcesIn('tools').flatMap((file) =>
    targetsOf(file).flatMap((target) =>
      topOf('tools', target) === topOf('tools', file) ? [] : `${file} imports ${target}, outside its folder`,
    ),
  ),
]

for (const fault of faults) console.error(fault)
process.exitCode = faults.length ? 1 : 0

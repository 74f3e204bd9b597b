// Builds dist/: the code with esbuild, the type declarations with tsc. `--fast` skips the declarations.
import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'

const manifestOf = (dir) => JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'))

/** Writes the module that holds every entry point of the bundled packages which tool folders share. */
const sharedPackages = {
  name: 'shared-packages',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^bundled:shared$/ }, () => ({ path: 'shared', namespace: 'bundled' }))
    onLoad({ filter: /^/, namespace: 'bundled' }, () => {
      const specifiers = ['zod', '@langchain/core'].flatMap((name) =>
        Object.keys(manifestOf(join('node_modules', name)).exports)
          .filter((path) => !/[*]|\.json$/.test(path))
          .map((path) => name + path.slice(1)),
      )
      const imports = specifiers.map((specifier, index) => `import * as m${index} from '${specifier}'`)
      const table = specifiers.map((specifier, index) => `'${specifier}': m${index}`)
      return { contents: `${imports.join('\n')}\nexport default { ${table.join(', ')} }`, resolveDir: '.' }
    })
  },
}

/** zod's error texts in 50 languages are a tenth of what a start parses. Each is loaded when someone asks for it. */
const lateLocales = {
  name: 'late-locales',
  setup({ onLoad }) {
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, async ({ path }) => {
      const names = Object.keys(await import(pathToFileURL(path)))
      const lines = names.map((name) => `export const ${name} = () => load('zod/locales').${name}()`)
      const loader = "import { createRequire } from 'node:module'\nconst load = createRequire(import.meta.url)"
      return { contents: [loader, ...lines].join('\n') }
    })
  },
}

/** Bundled code has to carry its licences. */
function writeLicences({ inputs }) {
  const dirs = new Set(Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []))
  const notices = [...dirs].sort().map((dir) => {
    const { name, version, license } = manifestOf(dir)
    const file = readdirSync(dir).find((item) => /^licen[cs]e/i.test(item))
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(dir, file), 'utf8') : ''}`
  })
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n-----\n\n'))
}

// In a clone, `npx chimein` runs `prepare`. A build would keep it silent for a while, and take dist/ from a running bot.
const { npm_command: command, npm_lifecycle_event: event } = process.env
if (command === 'exec' && event === 'prepare' && existsSync('dist/cli.js')) process.exit()

rmSync('dist', { recursive: true, force: true })

// LangChain is thousands of small files, and loads several times faster as a few. Koishi stays outside
// (sdk/koishi.ts loads it), since plugins that an operator installs must find the same copy.
const { metafile } = await build({
  entryPoints: {
    cli: 'src/cli/main.ts',
    index: 'src/index.ts',
    host: 'src/library/index.ts',
    koishi: 'src/library/koishi.ts',
    testing: 'src/testing/index.ts',
    'backup-worker': 'src/store/backup-worker.ts',
    'reader-worker': 'src/store/reader-worker.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  external: ['better-sqlite3', 'esbuild', 'sqlite-vec'],
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // One-byte source takes half the memory, and comments are what would break that.
  legalComments: 'none',
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 160,
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  metafile: true,
  plugins: [sharedPackages, lateLocales],
})

const browser = await build({
  entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map((file) => `src/console/web/${file}`),
  outdir: 'dist/console',
  bundle: true,
  minify: true,
  format: 'esm',
  charset: 'utf8',
  loader: { '.html': 'copy', '.svg': 'copy' },
  metafile: true,
})
writeLicences({ inputs: { ...metafile.inputs, ...browser.metafile.inputs } })

if (!process.argv.includes('--fast')) {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.build.json'], { stdio: 'inherit' })
}

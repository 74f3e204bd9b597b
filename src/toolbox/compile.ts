import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { createRequire, isBuiltin } from 'node:module'
import { dirname, extname, isAbsolute, join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import type * as Esbuild from 'esbuild'
import { isHostPackage, isKoishiPlugin } from './host-packages.ts'

const HOST_DIR = dirname(fileURLToPath(import.meta.url))
const LAZY = 'lazy:'
const LOADERS: Record<string, Esbuild.Loader> = { '.ts': 'ts', '.mts': 'ts', '.cts': 'ts', '.tsx': 'tsx' }

/**
 * A folder's own files as the body of one async function. An ES module would be simpler, but Node never
 * frees one, and a bot reloads for months. The body reads `$packages[id]`, and calls `$import(id)` and
 * `$export(exports)`.
 */
export interface Compiled {
  code: string
  sourceMap: string
  /** The ids that the code reads: a host package, a built-in module, or a file URL. */
  packages: Set<string>
}

/** `import.meta.resolve`. It finds the host's packages too, which a folder's worker or child process can't. */
const RESOLVE = `const $resolve = (id, dir) =>
  require('node:url').pathToFileURL(require.resolve(id, { paths: [dir, ${JSON.stringify(HOST_DIR)}] })).href;`

/** Gives each file its own `import.meta`, on its first line so that line numbers hold. */
const ownLocation: Esbuild.Plugin = {
  name: 'own-location',
  setup(build) {
    build.onLoad({ filter: /\.[cm]?[jt]sx?$/i, namespace: 'file' }, async ({ path }) => {
      const meta = JSON.stringify({ url: pathToFileURL(path).href, filename: path, dirname: dirname(path) })
      const source = new TextDecoder().decode(await readFile(path)).replace(/^#!.*/, '')
      const prelude = `const $meta = { resolve: (id) => $resolve(id, $meta.dirname), ${meta.slice(1)};`
      return { contents: prelude + source, loader: LOADERS[extname(path).toLowerCase()] ?? 'js' }
    })
  },
}

/** Leaves packages to Node: the folder's own where it has them, else the host's. */
function sharedPackages(packages: Set<string>, folderDir: string): Esbuild.Plugin {
  return {
    name: 'shared-packages',
    setup(build) {
      async function locate(specifier: string, kind: Esbuild.ImportKind, resolveDir: string) {
        const { path } = await build.resolve(specifier, { kind, resolveDir, pluginData: 'locating' })
        return path || undefined
      }

      build.onResolve({ filter: /^[^./#]/ }, async ({ path, kind, resolveDir, namespace, pluginData }) => {
        if (pluginData === 'locating' || isAbsolute(path)) return
        if (namespace === 'package') return { path, namespace: 'package-values' }
        const isRequired = kind === 'require-call' || kind === 'require-resolve'
        let id = path
        if (!isHostPackage(path) && !isBuiltin(path)) {
          const file = (await locate(path, kind, resolveDir)) ?? (await locate(path, kind, HOST_DIR))
          // A package behind `import()` may be large or optional, so it waits until it is asked for.
          if (kind === 'dynamic-import' && !isKoishiPlugin(path))
            return { path: LAZY + (file ? pathToFileURL(file).href : path), external: true }
          if (!file) return { errors: [{ text: missingPackage(path, folderDir) }] }
          if (isKoishiPlugin(path)) return { path: file }
          if (isRequired) return { path: file, external: true }
          id = pathToFileURL(file).href
        }
        packages.add(id)
        return { path: id, namespace: isRequired ? 'package-values' : 'package' }
      })
      build.onLoad({ filter: /^/, namespace: 'package' }, ({ path }) => {
        const id = JSON.stringify(path)
        return { contents: `export * from ${id}; export default $packages[${id}].default` }
      })
      build.onLoad({ filter: /^/, namespace: 'package-values' }, ({ path }) => ({
        contents: `module.exports = $packages[${JSON.stringify(path)}]`,
      }))
    },
  }
}

function missingPackage(specifier: string, folderDir: string): string {
  const name = /^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0]
  const isDeclared = existsSync(join(folderDir, 'package.json'))
  return `the package ${name} is not installed. Run: npm install --prefix "${folderDir}"${isDeclared ? '' : ` ${name}`}`
}

let compiling = 0

/** Throws an error that names the file and line. */
export async function compile(entry: string): Promise<Compiled> {
  const folderDir = dirname(entry)
  const packages = new Set<string>()
  const esbuild: typeof Esbuild = createRequire(import.meta.url)('esbuild')
  compiling++
  try {
    const { outputFiles } = await esbuild.build({
      stdin: {
        contents: `import * as exported from ${JSON.stringify(entry)}; $export(exported)`,
        resolveDir: folderDir,
      },
      absWorkingDir: folderDir,
      outfile: 'folder.js',
      write: false,
      bundle: true,
      format: 'esm',
      platform: 'node',
      target: `node${process.versions.node}`,
      // As Node resolves, and whatever tsconfig.json lies above the data folder.
      mainFields: ['main'],
      conditions: [],
      tsconfigRaw: {},
      keepNames: true,
      banner: { js: RESOLVE },
      sourcemap: 'external',
      sourcesContent: false,
      logLevel: 'silent',
      define: { 'import.meta': '$meta', __dirname: '$meta.dirname', __filename: '$meta.filename' },
      plugins: [sharedPackages(packages, folderDir), ownLocation],
    })
    const textOf = (extension: string) => outputFiles.find(({ path }) => path.endsWith(extension))?.text ?? ''
    return { code: textOf('.js').replaceAll(`import("${LAZY}`, '$import("'), sourceMap: textOf('.map'), packages }
  } catch (error) {
    const [first] = (error as Partial<Esbuild.BuildFailure>).errors ?? []
    if (!first) throw error
    throw new Error(first.location ? `${first.location.file}:${first.location.line}: ${first.text}` : first.text)
  } finally {
    // The compiler is a process of its own. It starts in milliseconds, so it needn't hold memory between edits.
    if (--compiling === 0) await esbuild.stop()
  }
}

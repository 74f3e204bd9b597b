import { parentPort, workerData } from 'node:worker_threads'

const { bytes, charset, isHtml, packages } = workerData

const SKIPPED = [
  'script',
  'style',
  'noscript',
  'template',
  'svg',
  'img',
  'iframe',
  'select',
  'nav',
  'footer',
  '[hidden]',
]
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6']

const source = (await import(packages.sniffer)).decodeBuffer(Buffer.from(bytes), {
  transportLayerEncodingLabel: charset,
  defaultEncoding: 'utf-8',
  // Many pages name their charset later than the standard's 1,024 bytes. In plain text only a BOM counts.
  maxBytes: isHtml ? 16_384 : 3,
})

const toText = async () =>
  (await import(packages.converter)).convert(source, {
    wordwrap: false,
    // The title too, and not only the body.
    baseElements: { selectors: [] },
    limits: { maxDepth: 200 },
    selectors: [
      ...SKIPPED.map((selector) => ({ selector, format: 'skip' })),
      ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false } })),
      ...['title', 'tr', 'dt', 'dd', 'figcaption'].map((selector) => ({ selector, format: 'block' })),
      ...['td', 'th'].map((selector) => ({ selector, format: 'inlineSurround', options: { suffix: ' | ' } })),
      { selector: 'a', options: { ignoreHref: true } },
    ],
  })

parentPort.postMessage((isHtml ? (await toText()).replace(/ ?\n\s*\n/g, '\n') : source).trim())

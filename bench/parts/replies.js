// Times the formatting and splitting of replies, which holds the event loop while it runs.
import { test } from 'vitest'
import { layOut } from '../../src/chat/format/layout.ts'
import { traitsOf } from '../../src/chat/platforms.ts'
import { h } from '../../src/sdk/koishi.ts'
import { medianMs, show } from '../support/figures.js'

const PLATFORMS = ['onebot', 'telegram', 'discord']
const SECTION =
  '## Step\n\nRun **this** with `--all`, then see [the docs](https://example.org/a_b).\n\n- one\n- two\n\n'
const REPLIES = {
  'one line': 'Sure, see you at eight.',
  'Markdown, 2 KB': SECTION.repeat(20),
  'Markdown, 20 KB': SECTION.repeat(200),
  'Chinese, 30,000 characters': '这是一句没有空格的话，后面还有**重点**。'.repeat(100).padEnd(30_000, '很长的话。'),
  'code, 30 KB': `\`\`\`js\n${'  if (a < b) return a * b\n'.repeat(1200)}\`\`\``,
  'unmatched marks': '*a _b ~c [d '.repeat(490),
  'paragraphs of unmatched marks, 30 KB': `${'*a _b ~c [d '.repeat(70)}\n\n`.repeat(35),
  'nested emphasis': `${'*a '.repeat(140)}${'b* '.repeat(140)}`,
  'nested quotes': `${'> '.repeat(1900)}deep`,
  'nested lists': `${'- '.repeat(5000)}deep`,
  'one word, 1 MB': 'x'.repeat(1e6),
}

test('replies', async () => {
  const columns = {}
  for (const platform of PLATFORMS) {
    columns[platform] = {}
    for (const [name, text] of Object.entries(REPLIES))
      columns[platform][name] = await medianMs(11, () => layOut([h.text(text)], traitsOf(platform), true))
  }
  show('One reply, median ms', columns)
})

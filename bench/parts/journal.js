// What it costs to make a turn resumable: a journal beside the graph, against a LangGraph checkpointer.
// The checkpointer only keeps its checkpoints in memory, so its figure is a lower bound.
import { join } from 'node:path'
import { AIMessage, HumanMessage, ToolMessage } from '@langchain/core/messages'
import { END, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph/web'
import Database from 'better-sqlite3'
import { test } from 'vitest'
import { Site } from '../../test/support/process.ts'
import { show, timed } from '../support/figures.js'

const TURNS = 2000
const prompt = 'Someone: a line of ordinary talk in the group\n'.repeat(55)

/** Two model steps around one tool call. */
function graphWith(write, checkpointer) {
  const think = ({ messages }) => {
    const reply =
      messages.length > 1 ? { content: 'done' } : { content: '', tool_calls: [{ id: '1', name: 'echo', args: {} }] }
    write(reply)
    return { messages: new AIMessage(reply) }
  }
  const act = () => {
    for (const status of ['started', 'ok']) write({ status })
    return { messages: new ToolMessage('echo', '1') }
  }
  return new StateGraph(MessagesAnnotation)
    .addNode('model', think)
    .addNode('tools', act)
    .addEdge(START, 'model')
    .addConditionalEdges('model', ({ messages }) => (messages.length > 2 ? END : 'tools'))
    .addEdge('tools', 'model')
    .compile({ checkpointer })
}

test('the journal', async () => {
  const db = new Database(join(new Site().dir, 'journal.db'))
  db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE journal (entry TEXT)')
  const [insert, clear] = [db.prepare('INSERT INTO journal VALUES (?)'), db.prepare('DELETE FROM journal')]
  const saver = new MemorySaver()
  const ways = {
    neither: [graphWith(() => {}), () => {}],
    journal: [graphWith((entry) => insert.run(JSON.stringify(entry))), () => clear.run()],
    checkpointer: [graphWith(() => {}, saver), (id) => saver.deleteThread(id)],
  }
  const means = {}
  // In turn, so that none of them pays for the warm-up alone.
  for (let turn = -500; turn < TURNS; turn++) {
    for (const [name, [graph, forget]] of Object.entries(ways)) {
      const config = { configurable: { thread_id: `t${turn}` }, durability: 'sync' }
      const ms = await timed(async () => {
        await graph.invoke({ messages: new HumanMessage(prompt) }, config)
        await forget(`t${turn}`)
      })
      if (turn >= 0) means[name] = (means[name] ?? 0) + ms / TURNS
    }
  }
  db.close()
  show('What makes a turn resumable', { 'ms a turn': means })
})

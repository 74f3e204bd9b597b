import { workerData } from 'node:worker_threads'
import { messageOf } from '../text/errors.ts'
import { copyDatabase } from './backup.ts'

// SQLite's own errors lose their message on the way to another thread.
await copyDatabase(workerData.file, workerData.target).catch((error) => {
  throw new Error(messageOf(error))
})

import { join } from 'node:path'

export const databaseFileIn = (dataDir: string): string => join(dataDir, 'chimein.db')

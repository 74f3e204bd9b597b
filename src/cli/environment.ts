import { resolve } from 'node:path'
import { Environment } from '../config/environment.ts'
import { settingsSchema } from '../config/schema.ts'
import { EnvFile } from './env-file.ts'

/** For a command that reads `.env` once. */
export const readEnvironment = (): Environment => new Environment(new EnvFile().read())

/** Reads only `DATA_DIR`, so that a command works whatever else is wrong in `.env`. */
export const findDataDir = ({ values } = readEnvironment()): string =>
  resolve(settingsSchema.shape.DATA_DIR.parse(values.DATA_DIR))

import { field, whole } from '../fields.ts'

export const tools = {
  TOOL_SCHEMA_BYTES: field(whole(0).default(8000), {
    about:
      'Past this size of all tool schemas, the model sees one line for each folder, and opens those that it needs.',
    example: '8000',
  }),
  TOOL_TIMEOUT_SECONDS: field(whole(1).default(60), {
    about: 'The limit for one tool call, unless the tool sets its own.',
    example: '60',
  }),
  TURN_TIMEOUT_SECONDS: field(whole(1).default(600), { about: 'The limit for a whole turn.', example: '600' }),
  JOB_TIMEOUT_SECONDS: field(whole(1).default(600), {
    about: 'The limit for a detached task, and for one try of a job.',
    example: '600',
  }),
}

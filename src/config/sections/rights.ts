import { choice, field, whole } from '../fields.ts'

export const rights = {
  PERMISSION_LEVEL: field(choice('readonly', 'review', 'full').default('review'), {
    about:
      'Which tools run. `readonly`: those whose risk is `read`. `review`: `write` too, and `sensitive` once a superuser approves. `full`: all.',
    example: 'review',
  }),
  APPROVAL_TIMEOUT_SECONDS: field(whole(1).default(1800), {
    about: 'How long a sensitive call waits for a superuser.',
    example: '1800',
  }),
  SUBAGENT_STALL_SECONDS: field(whole(1).default(300), {
    about: 'A subagent is ended once no model call, tool call or send of its own has begun or ended for this long.',
    example: '300',
  }),
  GOAL_MAX_STEPS: field(whole(1).default(20), {
    about: 'The steps that a goal may take before it pauses. Each is a turn.',
    example: '20',
  }),
  GOAL_MAX_TOKENS: field(whole(1).default(200_000), {
    about: "The tokens that a goal may use before it pauses, its subagents' and tools' too.",
    example: '200000',
  }),
}

import { choice, field, whole } from '../fields.ts'

export const running = {
  LOG_FORMAT: field(choice('text', 'json').default('text'), {
    about: '`text`, or `json` for one object on each line.',
    example: 'text',
  }),
  DAILY_BACKUPS: field(whole(0).default(7), {
    about: 'How many daily copies of the database to keep in `data/backups`; 0 makes none.',
    example: '7',
  }),
  DISK_WARNING_MB: field(whole(0).default(500), {
    about: 'With less free space than this, superusers are warned; 0 is never. Daily backups leave twice as much free.',
    example: '500',
  }),
}

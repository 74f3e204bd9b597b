import type { Guardrails } from '../features/guardrails/guardrails.ts'
import { Approvals, approvalSchema } from '../features/rights/approvals.ts'
import { approveCommands } from '../features/rights/approve-commands.ts'
import { Audit, auditSchema } from '../features/rights/audit.ts'
import { Levels, levelSchema } from '../features/rights/levels.ts'
import { Limits, limitSchema } from '../features/rights/limits.ts'
import { permCommand } from '../features/rights/perm-command.ts'
import { Review } from '../features/rights/review.ts'
import { Rights } from '../features/rights/rights.ts'
import { rightsStrings } from '../features/rights/strings.ts'
import type { Toolbox } from '../toolbox/toolbox.ts'
import type { Base } from './base.ts'
import type { ChatParts } from './chat.ts'

export const rightsSchemas = [levelSchema, limitSchema, approvalSchema, auditSchema]

/** Levels, limits and approvals. */
export function wireRights(
  { koishi, settings, store, chats, people, clock, zone, translate }: Base,
  { outbox, roles, superusers }: ChatParts,
  { toolbox, guardrails, onLimitsChanged }: { toolbox: Toolbox; guardrails: Guardrails; onLimitsChanged(): void },
) {
  const speak = translate(rightsStrings)
  const levels = new Levels(store, settings.PERMISSION_LEVEL)
  const limits = new Limits(store, people)
  const audit = new Audit({ store, chats, clock })
  const approvals = new Approvals({ store, chats, audit, clock, lifetimeMs: settings.APPROVAL_TIMEOUT_SECONDS * 1000 })
  const tellSuperusers = (text: string) => superusers.tell(text)
  const review = new Review({ approvals, people, guardrails, outbox, clock, speak, tellSuperusers })
  const folderNames = () => toolbox.switches().map(({ name }) => name)
  koishi.on('dispose', () => approvals.close())
  return {
    rights: new Rights({ levels, limits, review, roles }),
    approvals,
    commands: [
      permCommand({ levels, limits, approvals, audit, zone, folderNames, onLimitsChanged }, speak),
      ...approveCommands(approvals, speak),
    ],
  }
}

import {
  type Attributes,
  type Span as OtelSpan,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api'
import type { Settings } from '../../config/schema.ts'
import type { Span, Tracer } from '../../trace/span.ts'

/** The operations of OpenTelemetry's GenAI conventions. */
const OPERATIONS: Partial<Record<Span['kind'], string>> = {
  turn: 'invoke_agent',
  subagent: 'invoke_agent',
  model: 'chat',
  tool: 'execute_tool',
}

/**
 * Mirrors spans to OpenTelemetry: to the configured collector, or else to the provider of the program
 * around Chimein, if it has one. Nothing that people said goes with them. Gives the function that flushes and stops.
 */
export async function exportSpans(tracer: Tracer, settings: Settings): Promise<() => Promise<void>> {
  const { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_HEADERS: headers, BOT_NAME: botName } = settings
  const provider = endpoint ? (await import('./otlp.ts')).createProvider(endpoint, headers) : undefined
  const otel = (provider ?? trace).getTracer('chimein')
  const mirrors = new WeakMap<Span, OtelSpan>()

  tracer.on('start', (span) => {
    const parent = span.parent && mirrors.get(span.parent)
    if (span.parent && !parent) return
    const name = `${OPERATIONS[span.kind] ?? span.kind} ${span.kind === 'turn' ? botName : span.name}`
    const options = { kind: span.kind === 'model' ? SpanKind.CLIENT : SpanKind.INTERNAL, startTime: span.startedAt }
    const mirror = otel.startSpan(name, options, parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT)
    if (mirror.isRecording()) mirrors.set(span, mirror)
  })
  tracer.on('end', (span) => {
    const mirror = mirrors.get(span)
    if (!mirror) return
    mirror.setAttributes({
      'gen_ai.operation.name': OPERATIONS[span.kind],
      'gen_ai.agent.name': span.kind === 'turn' ? botName : span.kind === 'subagent' ? span.name : undefined,
      'gen_ai.conversation.id': span.subject.chat.sessionId,
      'chimein.request.id': span.subject.requestId,
      ...(Object.fromEntries(Object.entries(span.facts).filter(([key]) => key.includes('.'))) as Attributes),
    })
    if (span.error !== undefined) {
      mirror.setAttribute('error.type', span.error instanceof Error ? span.error.constructor.name : '_OTHER')
      mirror.setStatus({ code: SpanStatusCode.ERROR })
    }
    mirror.end(span.endedAt)
  })
  return async () => provider?.shutdown().catch(() => {})
}

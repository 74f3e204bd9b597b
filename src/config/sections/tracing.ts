import { z } from 'zod'
import { field, httpUrl } from '../fields.ts'

export const tracing = {
  OTEL_EXPORTER_OTLP_ENDPOINT: field(httpUrl().optional(), {
    about:
      'An OpenTelemetry collector that takes OTLP over HTTP as JSON. Unless it is set, no trace leaves the machine.',
    example: 'http://127.0.0.1:4318',
  }),
  OTEL_EXPORTER_OTLP_HEADERS: field(z.string().optional(), {
    about: 'Headers for it, as a comma list of `name=value`.',
    example: 'authorization=Bearer%20abc',
  }),
}

type Schema = Record<string, unknown> & { properties?: Record<string, Schema>; required?: string[] }

const MOST_REFERENCES = 200
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object']

/** Keywords that some provider refuses, and that the model should still hear of. */
const HINTS = [
  'format',
  'pattern',
  'default',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'uniqueItems',
]

const asSchema = (value: unknown): Schema => (typeof value === 'object' && value ? (value as Schema) : {})
const asList = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat())

function join(base: Schema, parts: Schema[], required: (lists: string[][]) => string[]): Schema {
  const properties = Object.assign({}, ...[...parts, base].map((part) => part.properties))
  const fields = {
    properties,
    required: [...asList(base.required), ...required(parts.map((part) => asList(part.required) as string[]))],
  }
  return Object.assign({}, ...parts, base, Object.keys(properties).length ? fields : {})
}

/** Rewrites a tool's parameters with only what every provider takes. The tool's own schema still checks the arguments. */
export function plainSchema(root: Schema): Schema {
  let references = 0

  /** A reference within itself stays an object of any shape. */
  function resolve(given: unknown, path: string[]): [Schema, string[]] {
    const { $ref, allOf, ...schema } = asSchema(given)
    if (typeof $ref === 'string') {
      if (path.includes($ref) || ++references > MOST_REFERENCES) return [{ type: 'object', ...schema }, path]
      const steps = $ref.split('/').slice(1)
      const target = steps.reduce((at, step) => asSchema(at[step.replaceAll('~1', '/')]), root)
      return resolve({ ...target, ...schema }, [...path, $ref])
    }
    const parts = asList(allOf).map((part) => resolve(part, path))
    const joined = parts.length
      ? join(
          schema,
          parts.map(([part]) => part),
          (lists) => lists.flat(),
        )
      : schema
    return [joined, [...path, ...parts.flatMap(([, further]) => further)]]
  }

  function rewrite(given: unknown, outerPath: string[]): Schema {
    const [schema, path] = resolve(given, outerPath)
    const { anyOf, oneOf, ...rest } = schema
    const options = asList(anyOf ?? oneOf).filter((option) => asSchema(option).type !== 'null')
    if (given === root && options.length) {
      const inAll = (lists: string[][]) => lists.reduce((a, b) => a.filter((name) => b.includes(name)))
      const shapes = options.map((option) => resolve(option, path)[0])
      const choices = (name: string) => ({ anyOf: shapes.flatMap((shape) => shape.properties?.[name] ?? []) })
      const names = shapes.flatMap((shape) => Object.keys(shape.properties ?? {}))
      const properties = { ...Object.fromEntries(names.map((name) => [name, choices(name)])), ...rest.properties }
      return rewrite({ ...join({ ...rest, properties }, shapes, inAll), type: 'object' }, path)
    }
    if (options.length === 1) return rewrite({ ...asSchema(options[0]), ...rest }, path)
    if (options.length) return { description: rest.description, anyOf: options.map((option) => rewrite(option, path)) }
    return rewriteOne(rest, path)
  }

  function rewriteOne(schema: Schema, path: string[]): Schema {
    const values = asList('const' in schema ? [schema.const] : schema.enum).filter((value) => value !== null)
    const implied = schema.properties ? 'object' : schema.items ? 'array' : typeof values[0]
    const type = [...asList(schema.type), implied].find((name) => TYPES.includes(String(name))) ?? 'string'
    const isEnum = values.length > 0 && values.every((value) => value && typeof value === 'string')
    const hints = HINTS.filter((key) => key in schema && Math.abs(Number(schema[key])) !== Number.MAX_SAFE_INTEGER)
      .map((key) => `${key}: ${JSON.stringify(schema[key])}`)
      .concat(values.length && !isEnum ? `one of ${JSON.stringify(values)}` : [])
    const description = [schema.description, hints.length && `(${hints.join(', ')})`].filter(Boolean).join(' ')
    const plain: Schema = { type, ...(description && { description }), ...(isEnum && { enum: values }) }
    if (type === 'array') plain.items = rewrite(asList(schema.prefixItems ?? schema.items)[0], path)
    if (type !== 'object') return plain
    const entries = Object.entries(asSchema(schema.properties))
    const required = entries.map(([name]) => name).filter((name) => asList(schema.required).includes(name))
    const properties = Object.fromEntries(entries.map(([name, property]) => [name, rewrite(property, path)]))
    return { ...plain, properties, ...(required.length && { required }) }
  }

  return { properties: {}, ...rewrite(root, ['#']), type: 'object' }
}

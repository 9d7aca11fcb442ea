/** Validates against a CRD's OpenAPI schema, through Ajv. */
import { Ajv, type ErrorObject } from 'ajv';
import type { Fault, Step } from '../../shared/kube/fault.js';
import { isObject, type JsonObject, stringifyJson } from '../../shared/kube/json.js';
import { either } from '../../shared/kube/text.js';
import { parseTime } from '../../shared/kube/time.js';

const ajv = new Ajv({
  allErrors: true,
  strict: false,
  validateSchema: false,
  meta: false,
  unicodeRegExp: false,
  logger: false,
  ownProperties: true,
})
  .addFormat('date-time', (text) => parseTime(text.toUpperCase()) !== undefined)
  .addFormat('byte', (text) => /^[A-Za-z\d+/]*={0,2}$/.test(text) && text.length % 4 === 0);

export function compileSchema(schema: object): (object: JsonObject) => Fault[] {
  const validate = ajv.compile(toJsonSchema(schema) as object);
  return (object) => {
    validate(object);
    // Of a choice that failed, the choice is reported and not each alternative.
    const errors = (validate.errors ?? []).filter(({ schemaPath }) => !/\/(?:anyOf|oneOf)\/\d/.test(schemaPath));
    return errors.map((error) => faultOf(error, object));
  };
}

/** From OpenAPI's dialect to the one that Ajv speaks. */
function toJsonSchema(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(toJsonSchema);
  if (!isObject(schema)) return schema;
  const {
    description,
    default: _,
    id,
    nullable,
    properties,
    exclusiveMinimum,
    exclusiveMaximum,
    ...converted
  } = schema;
  for (const key of ['items', 'additionalProperties', 'allOf', 'anyOf', 'oneOf', 'not']) {
    if (key in converted) converted[key] = toJsonSchema(converted[key]);
  }
  for (const key of ['minimum', 'maximum']) if (key in converted) converted[key] = Number(converted[key]);
  if (isObject(properties)) {
    converted.properties = Object.fromEntries(
      Object.entries(properties).map(([key, child]) => [key, toJsonSchema(child)]),
    );
  }
  if (converted['x-kubernetes-int-or-string']) converted.type = ['integer', 'string'];
  if (nullable && converted.type) converted.nullable = true;
  if (exclusiveMinimum) converted.exclusiveMinimum = converted.minimum;
  if (exclusiveMaximum) converted.exclusiveMaximum = converted.maximum;
  // Go's patterns may use flags and classes that JavaScript's would misread. Better unchecked than wrongly refused.
  if (/\(\?[a-zA-Z]|\[\[:|\\[pPzAQ]/.test(String(converted.pattern))) delete converted.pattern;
  return converted;
}

function faultOf({ instancePath, keyword, params, message = '' }: ErrorObject, object: JsonObject): Fault {
  const path: Step[] = [];
  let value: unknown = object;
  for (const escaped of instancePath.split('/').slice(1)) {
    const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(Array.isArray(value) ? Number(key) : /^\w+$/.test(key) ? key : { key });
    value = (value as JsonObject)[key];
  }
  if (keyword === 'required')
    return { path: [...path, params.missingProperty], type: 'FieldValueRequired', detail: 'the schema demands it' };
  if (keyword === 'enum') {
    return {
      path,
      type: 'FieldValueNotSupported',
      value,
      detail: `must be ${either(params.allowedValues.map(stringifyJson))}`,
    };
  }
  // A value of the wrong type may be anything, such as a whole Secret pasted as a string.
  return {
    path,
    type: 'FieldValueInvalid',
    value: keyword === 'type' && typeof value === 'string' ? undefined : value,
    detail: message,
  };
}

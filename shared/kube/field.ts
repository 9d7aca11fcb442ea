import { type Fault, FaultList, type Step } from './fault.js';
import { isObject, member } from './json.js';
import type { Grammar } from './names.js';
import { either, quote } from './text.js';

type Present<T> = unknown extends T ? unknown : NonNullable<T>;
export type Key<T> = unknown extends T ? string : keyof T & string;
export type Member<T, K> = unknown extends T ? unknown : Present<T[K & keyof T]>;
export type Item<T> = unknown extends T ? unknown : T extends readonly (infer I)[] ? Present<I> : never;
export type Entry<T> = unknown extends T ? unknown : Present<T[keyof T]>;

/** Where the faults of one object go. */
export interface Report {
  faults: FaultList;
  warnings: FaultList;
}

export const emptyReport = (): Report => ({ faults: new FaultList(), warnings: new FaultList() });

/**
 * A cursor: a value with its place in an object. A path cannot be mistyped, and is spelled out only on a fault.
 * It reads as Go does: `null` is absent, and anything inside an absent value is absent too.
 */
export class Field<T> {
  value: T | undefined;
  protected readonly report: Report;
  protected readonly parent: Field<unknown> | undefined;
  protected readonly step: Step;

  constructor(value: T | null | undefined, report: Report, parent?: Field<unknown>, step: Step = '') {
    this.value = value ?? undefined;
    this.report = report;
    this.parent = parent;
    this.step = step;
  }

  at<K extends Key<T>>(key: K): Field<Member<T, K>> {
    return this.child(member(this.value, key), key);
  }

  /** One value of a map, such as a label. */
  entry(key: string): Field<Entry<T>> {
    return this.child(member(this.value, key), { key });
  }

  /** Whether a map has the key. Go reads a `null` value as "", so there it counts. */
  has(key: string): boolean {
    return member(this.value, key) !== undefined;
  }

  entries(): [key: string, value: Field<Entry<T>>][] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => [key, this.entry(key)]) : [];
  }

  items(): Field<Item<T>>[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => this.child(item, index)) : [];
  }

  get present(): boolean {
    return this.value !== undefined;
  }

  /** The string here, or `""`. */
  get text(): string {
    return typeof this.value === 'string' ? this.value : '';
  }

  get hasItems(): boolean {
    return Array.isArray(this.value) && this.value.length > 0;
  }

  get path(): Step[] {
    return this.parent ? [...this.parent.path, this.step] : [];
  }

  /** Whether any fault has been found so far, anywhere in the object. */
  get refused(): boolean {
    return this.report.faults.count > 0;
  }

  /** The same place, where every fault is only a warning. */
  get advisory(): Field<T> {
    const { warnings } = this.report;
    return new Field(this.value, { faults: warnings, warnings }, this.parent, this.step);
  }

  /** The message shows the value if it is a scalar; pass `null` for one that may be secret. */
  invalid(detail: string, shown: unknown = this.value): void {
    this.fault('FieldValueInvalid', detail, shown);
  }

  required(detail: string): void {
    this.fault('FieldValueRequired', detail);
  }

  forbidden(detail: string): void {
    this.fault('FieldValueForbidden', detail);
  }

  tooLong(detail: string): void {
    this.fault('FieldValueTooLong', detail);
  }

  warn(detail: string): void {
    this.report.warnings.add(() => ({ path: this.path, detail }));
  }

  /** Each check below reports its own fault, and tells whether the value passed. */
  matches(grammar: Grammar, text = this.text): boolean {
    return grammar.test(text) || this.fault('FieldValueInvalid', `must be ${grammar.expected}`, text);
  }

  notEmpty(): boolean {
    const filled = Array.isArray(this.value) ? this.value.length > 0 : this.present && this.value !== '';
    return filled || this.fault('FieldValueRequired', 'must not be empty');
  }

  oneOf(allowed: readonly string[]): boolean {
    if (allowed.includes(this.text)) return true;
    return this.fault('FieldValueNotSupported', `must be ${either(allowed.map(quote))}`, this.text);
  }

  /** An absent number counts as 0. */
  inRange(min: number, max = Number.POSITIVE_INFINITY): boolean {
    const number = (this.value ?? 0) as number | bigint;
    if (number >= min && number <= max) return true;
    const expected = Number.isFinite(max) ? `from ${min} to ${max}` : `at least ${min}`;
    return this.fault('FieldValueInvalid', `must be ${expected}`, number);
  }

  /** Adds the text to `seen`. */
  uniqueIn(seen: Set<string>): boolean {
    if (seen.has(this.text)) return this.fault('FieldValueDuplicate', 'must differ from the earlier ones', this.text);
    seen.add(this.text);
    return true;
  }

  protected child<C>(value: unknown, step: Step): Field<C> {
    return new Field(value as C, this.report, this as Field<unknown>, step);
  }

  private fault(type: Fault['type'], detail: string, value?: unknown): false {
    this.report.faults.add(() => ({ path: this.path, type, value, detail }));
    return false;
  }
}

/** A cursor for looking into a document that has no schema, and where nothing is reported. */
export const cursorOn = (document: unknown): Field<unknown> => new Field(document, emptyReport());

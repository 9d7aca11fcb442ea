/** Leads from a rendered manifest back to the file that it was made from. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Step } from '../../../shared/kube/fault.js';
import { type JsonObject, member } from '../../../shared/kube/json.js';
import { documentsOf } from '../reading/documents.js';
import { type Place, type SourceDocument, SourceFile } from '../reading/source.js';
import { textIfReadable } from '../reading/text.js';
import { valuesIn } from '../reading/values.js';
import { LeftOut } from './left-out.js';
import { Walk } from './walk.js';

/** Helm starts each document with its template's path, whose first part is the chart's name and not its folder. */
export const helmSourceOf = ({ text }: SourceDocument): string | undefined =>
  /^(?:---.*\n)?# Source: (\S.*?)\s*$/m.exec(text.slice(0, 4096))?.[1];

/** The template's file, if the chart has it. That of a subchart may be in an archive. */
export function inChart(chart: string, source: string): string | undefined {
  const file = join(chart, source.slice(source.indexOf('/') + 1));
  return existsSync(file) ? file : undefined;
}

export const chartFile = (chart: string): unknown => valuesIn(textIfReadable(join(chart, 'Chart.yaml')))[0];

let nearbyCharts: string[] | undefined;

/** For what was piped in, the chart is sought below the working directory. */
export function findTemplate(source: string): string | undefined {
  if (existsSync(source)) return source;
  if (!nearbyCharts) {
    const walk = new Walk(new LeftOut());
    walk.add('.');
    nearbyCharts = walk.charts;
  }
  const [chart, other] = nearbyCharts.filter(
    (each) => inChart(each, source) && member(chartFile(each), 'name') === source.split('/')[0],
  );
  return chart && !other ? inChart(chart, source) : undefined;
}

/** A template as YAML, with every character in its place: an action turns into a word, or into blanks if it makes lines. */
const withoutActions = (template: string) =>
  template.replace(/\{\{.*?\}\}/gs, (action, offset: number) => {
    const startsLine = /^(?:\s|\{\{.*\}\})*$/.test(template.slice(template.lastIndexOf('\n', offset) + 1, offset));
    return action.replace(/./g, startsLine || /\n|\bn?indent\b/.test(action) ? ' ' : 'x');
  });

const sources = new Map<string, { document: SourceDocument; value?: unknown }[]>();

/** Where the source file has the member, or the nearest parent of it. */
export function placeInSource(file: string, object: JsonObject | undefined, path: readonly Step[]): Place {
  const documents = sources.get(file) ?? [
    ...documentsOf(new SourceFile(file, withoutActions(textIfReadable(file) ?? ''))),
  ];
  sources.set(file, documents);
  const name = String(member(object?.metadata, 'name'));
  const nameOf = (value: unknown) => String(member(member(value, 'metadata'), 'name'));
  const ofKind = documents.filter(({ value }) => object && member(value, 'kind') === object.kind);
  const found =
    ofKind.find(({ value }) => name === nameOf(value)) ??
    ofKind.find(({ value }) => name.includes(nameOf(value))) ??
    ofKind[0];
  const { line = 1, column = 1 } = found?.document.placeOf(path) ?? {};
  return { file, line, column };
}

/** The settings that an original's flags stand for, read from its Deployment or its command line. */
import { loadAll } from 'js-yaml';
import { cursorOn, type Field } from '../../shared/kube/field.js';
import { isObject } from '../../shared/kube/json.js';
import { either } from '../../shared/kube/text.js';
import type { Suite } from '../../shared/review/suite.js';
import { isYamlError, KUBECTL_SCHEMA, yamlProblem } from '../files/yaml.js';
import { settingFlags, settingsInCommand } from '../settings/flags.js';
import { expandGates, gateNames } from '../settings/suite-settings.js';
import { messageOf, UsageError } from '../terminal/usage-error.js';

/** One program's command line, and the names by which it may be known. */
interface Command {
  names: string[];
  words: string[];
  image: string;
}

/** A member of a cluster's settings. `undefined` stands for a flag that was not given and has no default. */
export type Statement = [path: string[], value: unknown];

const wordsOf = (line: string): string[] =>
  (line.replace(/\\\r?\n|^\s*#.*/gm, ' ').match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/["']/g, ''),
  );

function commandsOf(workload: Field<unknown>): Command[] {
  if (workload.at('items').present) return workload.at('items').items().flatMap(commandsOf);
  const template = workload.at('spec').at('template');
  const containers = (template.present ? template : workload).at('spec').at('containers').items();
  return containers.map((container) => {
    const given = [...container.at('command').items(), ...container.at('args').items()].map(({ value }) =>
      String(value),
    );
    // What is no flag may be a whole line for a shell.
    const words = given.flatMap((word) => (word.startsWith('-') ? word : wordsOf(word)));
    const owner = container === containers[0] ? workload.at('metadata').at('name').text : '';
    const image = container.at('image').text;
    return { words, image, names: [owner, container.at('name').text, image, words[0] ?? ''] };
  });
}

function commandsIn(text: string): Command[] {
  if (!/^[\s{"-]*(?:apiVersion|kind)"?:/m.test(text))
    return [{ words: wordsOf(text), names: wordsOf(text).slice(0, 1), image: '' }];
  try {
    return loadAll(text, { schema: KUBECTL_SCHEMA }).filter(isObject).map(cursorOn).flatMap(commandsOf);
  } catch (error) {
    if (!isYamlError(error)) throw error;
    throw new UsageError(`Line ${(error.mark?.line ?? 0) + 1} is not valid YAML or JSON: ${yamlProblem(error)}`);
  }
}

/** A project has gates that sway none of its webhooks, and adds more with each release. */
const withKnownGates = (word: string, known: string[]): string =>
  word.replace(/(?<=^(?:--feature[-_]gates=)?)[A-Z]\w*\s*=.*/s, (pairs) =>
    pairs
      .split(',')
      .filter((pair) => known.includes(pair.replace(/=.*/s, '').trim()))
      .join(),
  );

/** Every setting and gate of the suite, so that what the original leaves off is stated as off. */
function statementsFor(suite: Suite, command: string[]): Statement[] {
  const words = command.map((word) => withKnownGates(word, gateNames([suite])));
  const flags = settingFlags([suite]).map(({ flag }) => flag);
  // Only the pod knows what a variable holds.
  const variable = words.find((word) => flags.includes(word.replace(/=.*/s, '')) && word.includes('$'));
  if (variable) throw new UsageError(`${variable} names a variable. Put its value in its place.`);
  let given: ReturnType<typeof settingsInCommand>;
  try {
    given = settingsInCommand(words, [suite]);
  } catch (error) {
    throw new UsageError(`One of ${flags.join(', ')} has a value that cannot be read. ${messageOf(error)}`);
  }
  const gates = expandGates(given.featureGates ?? {}, [suite]);
  return [
    ...Object.entries(suite.gates ?? {}).map(
      ([gate, usual]): Statement => [['featureGates', gate], gates[gate] ?? usual],
    ),
    ...Object.entries(suite.settings ?? {}).map(
      ([name, { type }]): Statement => [[name], given[name] ?? (type === 'boolean' ? false : undefined)],
    ),
  ];
}

/** A program that Portcullis replaces, as it runs. */
export interface Original {
  suite: Suite;
  program: string;
  statements: Statement[];
  images: string[];
}

/** `suites` are those that the cluster has chosen. */
export function originalsIn(text: string, suites: Suite[]): Original[] {
  const commands = commandsIn(text);
  const programs = new Map(
    suites.flatMap((suite) => (suite.takeover?.program ? [[suite.takeover.program, suite]] : [])),
  );
  if (programs.size === 0) throw new UsageError("None of this cluster's suites has flags to take over.");
  const originals = [...programs].flatMap(([program, suite]) => {
    const isFlagsAlone = ({ words }: Command) =>
      programs.size === 1 && commands.length === 1 && words[0]?.startsWith('-');
    const own = commands.filter((each) => each.names.some((name) => name.includes(program)) || isFlagsAlone(each));
    if (new Set(own.map(({ words }) => words.join(' '))).size > 1)
      throw new UsageError(`That holds several command lines of ${program}. Give just one.`);
    const images = own.map(({ image }) => image);
    return own[0] ? { suite, program, statements: statementsFor(suite, own[0].words), images } : [];
  });
  if (originals.length > 0) return originals;
  throw new UsageError(`That is no Deployment or command line of ${either([...programs.keys()])}.`);
}

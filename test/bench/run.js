// npm run bench [-- --only functions,cold,growth,largest,commands,race] [--peer PATH/TO/karmada-webhook]
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { commands } from './commands.js';
import { costlierColdStarts, eachFunction, growth, largestRequests } from './functions.js';
import { race } from './race.js';

const { only, peer } = parseArgs({ options: { only: { type: 'string' }, peer: { type: 'string' } } }).values;

const PARTS = {
  functions: ['Each function, against an empty handler', eachFunction],
  cold: ['Cold starts that do more', costlierColdStarts],
  growth: ['Warm time for each kilobyte, as requests grow', growth],
  largest: ['The largest events that Lambda takes', largestRequests],
  commands: ['Commands', commands],
  ...(peer && { race: ["serve against the peer: its figure over Portcullis's", () => race(peer)] }),
};

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const part of only?.split(',') ?? Object.keys(PARTS)) {
  if (!PARTS[part])
    throw new Error(`There is no part "${part}". There are: ${Object.keys(PARTS).join(', ')}, and with --peer, race.`);
  const [title, measure] = PARTS[part];
  console.log(`\n${title}`);
  console.table(await measure());
}
process.exit();

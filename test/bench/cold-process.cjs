// One cold start: import a bundle and answer one event. Lambda's runtime has loaded node:http by then, and so has this.
require('node:http');
const { readFileSync, writeSync } = require('node:fs');

const [bundle, eventFile] = process.argv.slice(2);
const event = JSON.parse(readFileSync(eventFile, 'utf8'));
const start = performance.now();
import(bundle)
  .then(({ handler }) => handler(event, {}))
  .then(({ statusCode, body }) => {
    const milliseconds = performance.now() - start;
    const answered = statusCode === 200 && !body.includes('"code":500');
    writeSync(
      2,
      JSON.stringify({
        milliseconds,
        // Not `resourceUsage()`, whose peak starts at that of the process that spawned this one.
        mebibytes: /VmHWM:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1] / 1024,
        answered,
        start: body.slice(0, 400),
      }),
    );
    process.exit();
  });

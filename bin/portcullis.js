#!/usr/bin/env node
import module from 'node:module';

if (['serve', 'audit'].includes(process.argv[2])) await import('../dist/tools/heap.js');
// Node 22 and later can keep the compiled code between runs, which is much of a short `check`.
module.enableCompileCache?.();
await import('../dist/tools/cli.js');

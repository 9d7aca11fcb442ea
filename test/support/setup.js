import { afterAll } from 'vitest';
import { awsEnvironment, cleanUp } from './processes.js';

Object.assign(process.env, awsEnvironment());
afterAll(cleanUp);

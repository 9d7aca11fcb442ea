import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Script } from './script.js';

export class OutputFolder {
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  read(name: string): string | undefined {
    return existsSync(join(this.root, name)) ? readFileSync(join(this.root, name), 'utf8') : undefined;
  }

  write(name: string, content: string, mode = 0o644): void {
    const file = join(this.root, name);
    const holdsToken = /\/t\/[\w-]{20}/.test(content);
    mkdirSync(dirname(file), { recursive: true });
    if (holdsToken) writeFileSync(join(dirname(file), '.gitignore'), '# Some of these hold a token.\n*\n');
    // A mode applies only to a new file.
    rmSync(file, { force: true });
    writeFileSync(file, content, { mode: holdsToken ? 0o600 : mode });
  }

  writeScript(name: string, script: Script): void {
    for (const [file, content] of script.files) this.write(file, content);
    this.write(name, script.text, 0o755);
    console.error(`Wrote ${join(this.root, name)}`);
  }
}

import { addTo } from '../../../../kube/multimap.js';
import { quote } from '../../../../kube/text.js';
import type { Lexer } from './lexer.js';

/** gopher-lua gives a function this many registers, for its locals and for the values that an expression holds. */
const MAX_SLOTS = 200;

/** Places are offsets in the script. */
interface Block {
  start: number;
  localsBefore: number;
  inLoop: boolean;
  /** Where its latest local was declared. */
  lastLocal: number;
  /** For each label, what `lastLocal` was there. A jump from before that place would pass a local. */
  labels: Map<string, number>;
  /** The labels since the last real statement. */
  trailingLabels: string[];
}

/** What the compiler tracks within one function: slots, loops, labels and jumps. */
export class FunctionScope {
  takesVarargs = false;
  private locals = 0;
  private held = 0;
  private readonly blocks: Block[] = [];
  /** The places of the jumps that have not met their label yet, in order. */
  private readonly jumps = new Map<string, number[]>();
  private readonly lexer: Lexer;

  constructor(lexer: Lexer) {
    this.lexer = lexer;
  }

  get inLoop(): boolean {
    return this.blocks.at(-1)?.inLoop ?? false;
  }

  declare(count: number): void {
    this.locals += count;
    this.block.lastLocal = this.lexer.start;
    if (this.locals > MAX_SLOTS) this.lexer.fail(`a function may have ${MAX_SLOTS} local variables at once`);
  }

  /** Fails unless this many slots are free. */
  needs(count: number): void {
    if (this.locals + this.held + count > MAX_SLOTS) {
      this.lexer.fail(`the values and local variables here need more than ${MAX_SLOTS} slots: split them up`);
    }
  }

  hold(count: number): void {
    this.needs(count);
    this.held += count;
  }

  release(count: number): void {
    this.held -= count;
  }

  open(isLoop = false): void {
    const { start } = this.lexer;
    const inLoop = isLoop || this.inLoop;
    this.blocks.push({
      start,
      localsBefore: this.locals,
      inLoop,
      lastLocal: start,
      labels: new Map(),
      trailingLabels: [],
    });
  }

  /** Anything but a label or `;` comes next. */
  statement(): void {
    this.block.trailingLabels.length = 0;
  }

  label(name: string): void {
    if (this.block.labels.has(name)) this.lexer.fail(`the label ${quote(name)} is already in this block`);
    this.block.labels.set(name, this.block.lastLocal);
    this.block.trailingLabels.push(name);
  }

  jump(label: string, at: number): void {
    addTo(this.jumps, label, at);
  }

  /** Inner blocks close first, and so the innermost label of a name takes the jumps to it. */
  close(): void {
    const { start, localsBefore, labels, trailingLabels } = this.block;
    this.blocks.pop();
    this.locals = localsBefore;
    // At the end of a block its locals are dead, so a jump may pass them.
    for (const label of trailingLabels) labels.set(label, start);
    for (const [label, lastLocal] of labels) {
      const places = this.jumps.get(label) ?? [];
      while ((places.at(-1) ?? -1) >= start) {
        const at = places.pop() as number;
        if (at < lastLocal) this.lexer.fail(`the jump to ${quote(label)} passes a local variable`, at);
      }
    }
    if (this.blocks.length > 0) return;
    for (const [label, [at]] of this.jumps) {
      if (at !== undefined) this.lexer.fail(`there is no label ${quote(label)} to go to`, at);
    }
  }

  private get block(): Block {
    return this.blocks.at(-1) as Block;
  }
}

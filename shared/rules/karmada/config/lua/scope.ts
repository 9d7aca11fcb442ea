import { quote } from '../../../../kube/text.js';
import type { Lexer } from './lexer.js';

/** gopher-lua gives a function this many registers, for its locals and for the values that an expression holds. */
const MAX_SLOTS = 200;

interface Jump {
  label: string;
  at: number;
  /** How many locals were in scope at the jump, or at the start of the inner block that holds it. */
  locals: number;
}

interface Block {
  localsBefore: number;
  isLoop: boolean;
  /** For each label, how many locals are in scope there. */
  labels: Map<string, number>;
  /** The labels since the last real statement. */
  trailingLabels: string[];
  jumps: Jump[];
}

/** What the compiler tracks within one function: slots, loops, labels and jumps. */
export class FunctionScope {
  takesVarargs = false;
  private locals = 0;
  private held = 0;
  private readonly blocks: Block[] = [];
  private readonly lexer: Lexer;

  constructor(lexer: Lexer) {
    this.lexer = lexer;
  }

  get inLoop(): boolean {
    return this.blocks.some((block) => block.isLoop);
  }

  declare(count: number): void {
    this.locals += count;
    if (this.locals > MAX_SLOTS) this.lexer.fail(`a function may have ${MAX_SLOTS} local variables at once`);
  }

  hold(count: number): void {
    this.held += count;
    if (this.locals + this.held > MAX_SLOTS) {
      this.lexer.fail(`the expression and the local variables need more than ${MAX_SLOTS} slots: split it up`);
    }
  }

  release(count: number): void {
    this.held -= count;
  }

  open(isLoop = false): void {
    this.blocks.push({ localsBefore: this.locals, isLoop, labels: new Map(), trailingLabels: [], jumps: [] });
  }

  /** Anything but a label or `;` comes next. */
  statement(): void {
    this.block.trailingLabels.length = 0;
  }

  label(name: string): void {
    if (this.block.labels.has(name)) this.lexer.fail(`the label ${quote(name)} is already in this block`);
    this.block.labels.set(name, this.locals);
    this.block.trailingLabels.push(name);
  }

  jump(label: string, at: number): void {
    if (!this.block.labels.has(label)) this.block.jumps.push({ label, at, locals: this.locals });
  }

  close(): void {
    const { localsBefore, labels, trailingLabels, jumps } = this.block;
    this.blocks.pop();
    this.locals = localsBefore;
    // At the end of a block its locals are dead, so a jump may pass them.
    for (const label of trailingLabels) labels.set(label, localsBefore);
    const outer = this.blocks.at(-1);
    const passedOn = new Set<string>();
    for (const { label, at, locals } of jumps) {
      const localsAtLabel = labels.get(label);
      if (localsAtLabel !== undefined) {
        if (localsAtLabel > locals) this.lexer.fail(`the jump to ${quote(label)} passes a local variable`, at);
      } else if (!outer) {
        this.lexer.fail(`there is no label ${quote(label)} to go to`, at);
      } else if (!passedOn.has(label)) {
        passedOn.add(label);
        this.jump(label, at);
      }
    }
  }

  private get block(): Block {
    return this.blocks.at(-1) as Block;
  }
}

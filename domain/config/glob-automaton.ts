import type { Piece } from "./glob-syntax.ts";

/** Making a position takes about as long as this many other steps. */
const STEPS_PER_POSITION = 20;

/** A position in a pattern: a state of the nondeterministic automaton. */
interface Position {
  id: number;
  /** The positions that can be reached from here without reading. */
  skips: Position[];
  read?(character: string): Position | null;
  /** The patterns that end here. */
  ends?: number[];
  /** The patterns that continue from here, each with the index of its next piece. Expanded when a text first gets here. */
  waiting?: { pieces: Piece[]; at: number; pattern: number }[];
}

/** A state of the deterministic automaton: all positions that the characters read so far can lead to. */
interface State {
  readers: Position[];
  matched: number[];
  next: Map<number, State>;
}

/**
 * Matches a text against many patterns at once, and never backtracks: a regular expression made from `*-*-*-*` takes
 * time that grows with a power of the text's length. Positions and states are built lazily and cached,
 * so that most characters cost one look-up however many patterns there are. `spend` counts all other work.
 */
export class GlobAutomaton {
  private positions = 0;
  private readonly root: Position;
  private readonly sets = new Map<string, RegExp>();
  private readonly states = new Map<string, State>();
  private start: State | undefined;

  constructor(
    private readonly ignoresCase: boolean,
    private readonly spend: (steps: number) => void,
  ) {
    this.root = this.position();
  }

  /** All patterns are added before the first match. */
  add(pieces: Piece[], pattern: number): void {
    this.root.waiting ??= [];
    this.root.waiting.push({ pieces, at: 0, pattern });
  }

  /** The patterns that match the whole text. */
  matching(text: string): number[] {
    this.start ??= this.stateAt([this.root]);
    let state = this.start;
    for (let at = 0; at < text.length; at++) {
      if (state.readers.length === 0) return [];
      state = this.step(state, text.charCodeAt(at));
    }
    return state.matched;
  }

  private step(state: State, code: number): State {
    let next = state.next.get(code);
    if (next) return next;
    this.spend(state.readers.length);
    const character = this.folded(String.fromCharCode(code));
    next = this.stateAt(state.readers.map((position) => position.read?.(character)).filter((position) => !!position));
    state.next.set(code, next);
    return next;
  }

  private stateAt(positions: Position[]): State {
    this.spend(1 + positions.length);
    const reached = new Set(positions);
    const key = Uint32Array.from([...reached].map(({ id }) => id))
      .sort()
      .join();
    let state = this.states.get(key);
    if (state) return state;
    for (const position of reached) {
      this.unfold(position);
      this.spend(1 + position.skips.length + (position.ends?.length ?? 0));
      for (const skip of position.skips) reached.add(skip);
    }
    const all = [...reached];
    const matched = [...new Set(all.filter(({ ends }) => ends).flatMap(({ ends = [] }) => ends))];
    state = { readers: all.filter(({ read }) => read), matched, next: new Map() };
    this.states.set(key, state);
    return state;
  }

  /** Adds the next piece of each pattern that waits at a position. Patterns share a common start, such as `**` and `/`. */
  private unfold(position: Position): void {
    if (!position.waiting) return;
    const positions = new Map<string, Position>();
    for (const { pieces, at, pattern } of position.waiting) {
      this.spend(1);
      const piece = pieces[at];
      if (!piece) {
        position.ends ??= [];
        position.ends.push(pattern);
        continue;
      }
      const key = "text" in piece ? `=${piece.text}` : JSON.stringify(piece);
      const after = positions.get(key) ?? this.extend(position, piece);
      positions.set(key, after);
      after.waiting ??= [];
      after.waiting.push({ pieces, at: at + 1, pattern });
    }
    position.waiting = undefined;
  }

  /** Adds a piece after a position, and returns the position after the piece. No transition leads back to either. */
  private extend(from: Position, piece: Piece): Position {
    if ("text" in piece) {
      const characters = piece.text.split("").map((character) => this.folded(character));
      return characters.reduce((position, own) => this.reading(position, (character) => character === own), from);
    }
    if ("set" in piece) {
      const set = this.sets.get(piece.set) ?? new RegExp(piece.set, this.ignoresCase ? "i" : "");
      this.sets.set(piece.set, set);
      return this.reading(from, (character) => set.test(character));
    }
    const [first, last, after] = [this.position(), this.position(), this.position()];
    for (const pieces of "except" in piece ? piece.except : piece.choices)
      pieces.reduce((position, each) => this.extend(position, each), first).skips.push(last);
    if ("except" in piece) {
      last.ends = [0];
      from.skips.push(this.negation(this.stateAt([first]), after, new Map()));
      return after;
    }
    from.skips.push(first, ...(piece.isOptional ? [after] : []));
    last.skips.push(after, ...(piece.repeats ? [first] : []));
    return after;
  }

  private reading(from: Position, accepts: (character: string) => boolean): Position {
    const after = this.position();
    from.skips.push(this.position([], (character) => (accepts(character) ? after : null)));
    return after;
  }

  /** Follows the excepted patterns through a name, and leads on wherever none of them matches. */
  private negation(excepted: State, after: Position, known: Map<State, Position>): Position {
    const position =
      known.get(excepted) ??
      this.position(excepted.matched.length === 0 ? [after] : [], (character) =>
        character === "/" ? null : this.negation(this.step(excepted, character.charCodeAt(0)), after, known),
      );
    known.set(excepted, position);
    return position;
  }

  private position(skips: Position[] = [], read?: Position["read"]): Position {
    this.spend(STEPS_PER_POSITION);
    return { id: this.positions++, skips, read, ends: undefined, waiting: undefined };
  }

  private folded(character: string): string {
    return this.ignoresCase ? character.toLowerCase() : character;
  }
}

// What a graph editor and the language server say to each other. The text document is the only source of truth:
// the server draws it, and turns each graph edit into text edits that the client applies. No request changes anything.
// Lists are always present; a field marked `?` is left out when it doesn't apply.

/** Each method, with its parameters and its result. */
export interface Requests {
  /** The outline, and the picture at `address`. Without an address, or if it is gone, the nearest picture there is. */
  'versa/graph/view': { params: InDocument & { address?: Address; folded?: NodeId[] }; result: View | Refusal };
  /** What is under the text cursor. `null` between declarations. */
  'versa/graph/locate': {
    params: InDocument & { position: Position; folded?: NodeId[] };
    result: Place | null | Refusal;
  };
  /** For a pin that is being dragged: a verdict on every other pin of the picture. */
  'versa/graph/fits': { params: InBody & { pin: PinRef }; result: { fits: Fit[] } | Refusal };
  /** The nodes that can be added, best first: those that match `query`, and that fit `pin` if one is being dragged. */
  'versa/graph/palette': {
    params: InBody & { pin?: PinRef; query: string };
    result: { entries: PaletteEntry[] } | Refusal;
  };
  /** What the fields of a form can hold, anywhere in the file. */
  'versa/graph/choices': { params: InDocument & { address?: Address }; result: Choices | Refusal };
  /** Nodes as Versa text, for the clipboard. */
  'versa/graph/copy': { params: InBody & { nodes: NodeId[] }; result: { text: string } | Refusal };
  /** The text edits that make one graph edit. Apply them only if the document still has `version`. */
  'versa/graph/edit': { params: InDocument & { version: number; edit: Edit }; result: Edited | Refusal };
}

export interface InDocument {
  uri: string;
}

/** `version` is that of the `View` from which the ids were taken. `folded` is as it was for that view. */
export interface InBody extends InDocument {
  version: number;
  address: Address;
  folded?: NodeId[];
}

export interface Refusal {
  /** A sentence for the user. */
  refused: string;
  /** `syntax`: the text doesn't parse, at `range`. `stale`: the document has changed since `version`. */
  cause: 'syntax' | 'stale' | 'invalid';
  range?: Range;
}

// ---- Names and places ----

/** Names a declaration, or one of its bodies. Opaque. It lasts until that, or what holds it, is renamed or moved. */
export type Address = string;
/** Names a node of one body. Opaque. It lasts until its statement changes; then `Edited.renamed` follows it. */
export type NodeId = string;
/** Names a pin of one node. Opaque, and distinct among its inputs and outputs together. */
export type PinId = string;

export interface PinRef {
  node: NodeId;
  pin: PinId;
}

/** As in LSP: from 0, in UTF-16 units. Things in a `.vsg` document have no ranges. */
export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  width: number;
  height: number;
}

/** Cubic Bézier curves, end to end: the start, then two control points and an end for each. */
export type Route = Point[];

export interface Place {
  /** The picture to show. */
  address: Address;
  /** The `id` of the node, state or arrow to select in it. */
  select?: string;
}

export interface Problem {
  severity: 'error' | 'warning';
  code: string;
  message: string;
  range?: Range;
}

// ---- The view ----

export interface View {
  version: number;
  outline: Declaration[];
  /** Absent in a file that has nothing to draw. */
  picture?: Chart | Flow;
}

export interface Declaration {
  address: Address;
  /** How it starts: `machine Guard`, `on Hit`, `var hp`, `-> Alert`. */
  title: string;
  /** Its signature, type or value, in short. */
  detail: string;
  /** What `change` takes, as it is now. */
  form: Form;
  comment: string;
  /** Its own flow graphs. `part` is empty for the main one, else `when`, `after`, `action`, a parameter's name… */
  bodies: { address: Address; part: string }[];
  members: Declaration[];
  /** Those in it and its bodies, but not in its members. */
  problems: Problem[];
  range?: Range;
  /** Its first line or so. */
  headRange?: Range;
}

interface Picture {
  address: Address;
  /** From the top-level declaration down to this picture. Viewing a state's address gives its machine's chart. */
  breadcrumbs: { title: string; address: Address }[];
  bounds: Rect;
  range?: Range;
}

/** Sizes are those of `versa render`: a monospaced font of 12 px, 7.25 px to a character and 16 px to a line. */
export interface Chart extends Picture {
  kind: 'chart';
  /** The machine comes first, and each box before those inside it. */
  states: StateBox[];
  arrows: Arrow[];
}

export interface StateBox {
  /** The address, for a state or the machine. */
  id: string;
  /** `Start` is the dot that points at its parent's initial child; `Any` the source of its parent's `any` transitions. */
  kind: 'Machine' | 'Behaviour' | 'Plain' | 'Parallel' | 'Final' | 'Start' | 'Any';
  name: string;
  parent?: string;
  initial: boolean;
  /** Measured from the chart's origin. */
  rect: Rect;
  /** Whether it has a stored position. */
  placed: boolean;
  notes: string[];
  /** A line each, under the notes. `address` is the declaration's, and `opens` the flow graph to show for it. */
  members: { head: string; detail: string; address?: Address; opens?: Address; problems: Problem[]; range?: Range }[];
  problems: Problem[];
  range?: Range;
  headRange?: Range;
}

export interface Arrow {
  /** The address, for a transition. Its clauses and bodies are in the outline. */
  id: string;
  /** A `request` is a `->` statement in the handler that `opens` names. */
  kind: 'transition' | 'initial' | 'request';
  from: string;
  to: string;
  opens?: Address;
  label: string[];
  labelRect: Rect;
  route: Route;
  problems: Problem[];
  range?: Range;
}

export interface Flow extends Picture {
  kind: 'flow';
  nodes: FlowNode[];
  links: Link[];
}

export interface FlowNode {
  id: NodeId;
  title: string;
  /** `Card`: a title bar of 26 px above rows of pins. `Operator`: the title beside the output. `Pill`: no inputs. */
  shape: 'Card' | 'Operator' | 'Pill';
  category: 'Event' | 'Flow' | 'Variable' | 'Call' | 'Time' | 'Message' | 'Value';
  rect: Rect;
  placed: boolean;
  inputs: Pin[];
  outputs: Pin[];
  /** Its comment, as lines that fill the bottom of the box, and as `comment` takes it. */
  notes: string[];
  comment: string;
  /** Whether the entry never leads to it. */
  loose: boolean;
  /** The entry can't be deleted or copied. */
  entry: boolean;
  /** `open`: putting its id in `folded` shows its expression as one node. `folded`: it is such a formula node. */
  fold?: 'open' | 'folded';
  /** A value's whole expression, or a statement up to its block, as `setFormula` takes it. */
  formula?: string;
  /** What `addInput` can add: optional parameters, an element, an arm. */
  spareInputs: string[];
  /** The function of this file that it calls, or the declaration that it reads. */
  opens?: Address;
  /** The signature and documentation of what it calls or reads, as Markdown. */
  doc?: string;
  problems: Problem[];
  range?: Range;
}

export interface Pin {
  id: PinId;
  kind: 'exec' | 'data';
  label: string;
  /** From the top of the node. */
  y: number;
  type?: Type;
  linked: boolean;
  /** What to show on a field beside the label: a constant, or the name of a far-off local whose link has no route. */
  chip?: { kind: 'constant' | 'local'; text: string; type?: Type };
  /** For a data input: what feeds it, as a formula that `setInput` takes. Empty if nothing does. */
  text?: string;
  /** For a data input of a type that has constants. `value` is absent unless it holds one. */
  field?: Field;
  /** Whether `nameOutput` applies to an output, and `removeInput` to an input. Both do to an arm of a `match`. */
  editable: boolean;
  problems: Problem[];
  range?: Range;
}

export type Field =
  | { kind: 'bool'; value?: boolean }
  | { kind: 'int' | 'float'; value?: number; min?: number; max?: number }
  | { kind: 'string'; value?: string }
  /** Each choice is a formula for `setInput`. */
  | { kind: 'choice'; value?: string; choices: string[] };

export interface Type {
  name: string;
  /** The types that share a colour. */
  family: 'Bool' | 'Int' | 'Float' | 'String' | 'Geometry' | 'Collection' | 'Struct' | 'Enum' | 'Handle' | 'Any';
}

export type Grade = 'safe' | 'lossy' | 'fallible';

export interface Link {
  id: string;
  kind: 'exec' | 'data';
  from: PinRef;
  to: PinRef;
  /** Absent where the input shows a `local` chip. */
  route?: Route;
  /** Its turn, from 1, among several links out of one execution pin. */
  turn?: number;
  conversion?: Grade;
  /** For a data link the value at its use, and for an execution link the statement that it starts. */
  range?: Range;
}

// ---- Dragging and adding ----

/** `refused` is the reason. Without it the pin fits, by way of `conversion` if there is one. */
export interface Fit extends PinRef {
  conversion?: Grade;
  refused?: string;
}

export interface PaletteEntry {
  title: string;
  /** The group to list it under: `Formula`, `Flow`, `Variables`, `Math`… */
  group: string;
  category: FlowNode['category'];
  detail: string;
  doc: string;
  conversion?: Grade;
  /** What to pass to `addNode`. */
  text: string;
}

export interface Choices {
  /** For a handler's `trigger`: `on enter`, `on Hit`, `every 1`… */
  triggers: string[];
  /** For a transition's `on`. */
  messages: string[];
  behaviours: { name: string; arguments: string }[];
  types: string[];
}

// ---- Edits ----

export interface Edited {
  /** Against the document at the request's `version`. Empty if nothing changes. */
  edits: TextEdit[];
  /** The edits that a rename makes in other files, by URI. */
  elsewhere: Record<string, TextEdit[]>;
  /** The new id of each node, and the new address of each declaration and body, where that has changed. */
  renamed: Record<string, string>;
  /** The ids of the nodes, or the addresses of the declarations, that it made. */
  created: string[];
}

export interface TextEdit {
  range: Range;
  newText: string;
}

export type Edit = DeclarationEdit | (FlowEdit & { address: Address; folded?: NodeId[] });

/**
 * A declaration's head, in fields. Types and values are Versa text, and an empty string leaves one out. When adding,
 * only `kind` is needed, and a free name is chosen. When changing, a field that is left out stays as it is.
 */
export type Form =
  | { kind: 'machine' | 'behaviour' | 'message' | 'struct'; name?: string; parameters?: Parameter[] }
  | { kind: 'function'; name?: string; parameters?: Parameter[]; results?: string }
  | { kind: 'variable'; name?: string; keyword?: 'var' | 'const' | 'wire'; type?: string; value?: string }
  | { kind: 'enum'; name?: string; cases?: string[] }
  | { kind: 'test' | 'import'; name?: string }
  | { kind: 'state'; name?: string; stateKind?: 'plain' | 'parallel' | 'final' }
  /** `on enter`, `on Hit(damage)`, `every 0.5`, `during t in 0..1`. */
  | { kind: 'handler'; trigger?: string }
  | { kind: 'use'; behaviour?: string; arguments?: string; alias?: string }
  /** It belongs to its source state. With `any` it belongs to the parent of the states that it leaves. */
  | {
      kind: 'transition';
      any?: boolean;
      target?: Address;
      history?: 'none' | 'shallow' | 'deep';
      on?: string;
      after?: string;
      /** `_` makes a condition that is still to be wired up. */
      when?: string;
      priority?: string;
      /** Whether it has an action's block. */
      action?: boolean;
    };

export interface Parameter {
  name: string;
  type: string;
  default?: string;
  ref?: boolean;
}

export type DeclarationEdit =
  /** At the top of the file without a `parent`. A state keeps `at` only if one of its siblings has been placed. */
  | { op: 'add'; parent?: Address; form: Form; at?: Point }
  /** A new name reaches every use. */
  | { op: 'change'; address: Address; form: Form }
  /** A state takes the transitions into it along. */
  | { op: 'remove'; addresses: Address[] }
  /** Moves a state, or another member, into `parent`. Transitions keep their targets. */
  | { op: 'reparent'; address: Address; parent: Address; at?: Point }
  /** An arrow between two boxes of a chart, by their ids. From `Start` it sets the initial state. */
  | { op: 'connect'; from: string; to: string }
  /** Moves one end of an arrow to another box. */
  | { op: 'reconnect'; arrow: string; from?: string; to?: string }
  | { op: 'setInitial'; address: Address }
  /** Each point is the top left corner of a state, measured from its parent's. So is `at` above. */
  | { op: 'placeStates'; states: { address: Address; to: Point }[] }
  /** Gives every state of a machine back to the automatic layout. */
  | { op: 'tidyChart'; address: Address }
  | { op: 'describe'; address: Address; comment: string };

export type FlowEdit =
  /**
   * Adds the nodes that `text` spells: a palette entry, a formula or pasted statements. With `pin` they are linked to
   * it, and go into its chain if it is an execution pin. `at` is stored for nodes that are left loose, and in a body
   * that has been arranged by hand.
   */
  | { op: 'addNode'; text: string; pin?: PinRef; at?: Point }
  /** The ends may come in either order. It replaces an execution output's links, unless `also` adds one more. */
  | { op: 'link'; from: PinRef; to: PinRef; also?: boolean }
  /** Without `to`, every link at `from`, which may be any pin. */
  | { op: 'unlink'; links: { from: PinRef; to?: PinRef }[] }
  /** `text` is a constant or a formula, and empty clears the input. `value` is what a `Field` holds. */
  | { op: 'setInput'; pin: PinRef; text?: string; value?: string | number | boolean }
  | { op: 'setFormula'; node: NodeId; text: string }
  | { op: 'addInput'; node: NodeId; name: string }
  | { op: 'removeInput'; pin: PinRef }
  | { op: 'nameOutput'; pin: PinRef; name: string }
  | { op: 'move'; nodes: { node: NodeId; to: Point }[] }
  /** What led to a deleted statement then leads to what followed it. */
  | { op: 'delete'; nodes: NodeId[] }
  | { op: 'duplicate'; nodes: NodeId[]; at?: Point }
  | { op: 'comment'; node: NodeId; text: string }
  /** Gives these nodes, or else all, back to the automatic layout. */
  | { op: 'tidy'; nodes?: NodeId[] }
  /** Moves the nodes into a new function, and calls that in their place. */
  | { op: 'collapse'; nodes: NodeId[]; name?: string };

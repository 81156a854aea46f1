// What can be done with nodes, links and pins.

import { actionPoint, toPicture, toWindow } from '../canvas/camera';
import { flowEditor, shownBody } from '../edits';
import { plus, rounded, union } from '../geometry';
import { ask, type Flow, type FlowNode, type Point } from '../host';
import { select, selectCreated, show } from '../navigation';
import { state } from '../store';
import { actions, openMenu, type Action } from '../ui/Menu';
import { openPrompt } from '../ui/Prompt';
import { paletteFor } from './palette';
import { editPin } from './PinEditor';
import { pointOf, refOf, socketsOf, type Socket } from './pins';

/** What a double click does. */
export async function activate(node: FlowNode): Promise<void> {
  if (node.opens) await show(node.opens);
  else if (node.formula !== undefined) retype(node);
}

export async function breakLinks(sockets: Socket[]): Promise<void> {
  const links = sockets.filter(({ pin }) => pin.linked).map((socket) => ({ from: refOf(socket) }));
  if (links.length > 0) await flowEditor()({ op: 'unlink', links });
}

/** Pasted statements go on from the selected node, and are otherwise left loose at the pointer. */
export async function paste(flow: Flow, text: string): Promise<void> {
  const nodes = selectedNodes(flow);
  const exit = nodes.length === 1 ? nodes.flatMap(socketsOf).find(isExit) : undefined;
  const at = rounded(toPicture(actionPoint()));
  selectCreated(await flowEditor()({ op: 'addNode', text, pin: exit && refOf(exit), at }));
}

export function pinActions(socket: Socket): Action[] {
  const { pin, isInput } = socket;
  const isRemovable = pin.editable && (isInput || pin.kind === 'exec');
  return actions(
    isInput && pin.kind === 'data' && { title: 'Edit Value…', icon: 'edit', run: () => editPin(socket) },
    !isInput &&
      pin.editable && {
        title: pin.kind === 'exec' ? 'Edit Cases…' : 'Rename…',
        icon: 'edit',
        run: () => editPin(socket),
      },
    { title: 'Link a New Node…', icon: 'add', run: () => addAt(socket) },
    pin.linked && {
      title: 'Break Links',
      icon: 'debug-disconnect',
      shortcut: 'Alt+Click',
      run: () => breakLinks([socket]),
    },
    isRemovable && {
      title: 'Remove Pin',
      icon: 'remove',
      run: () => flowEditor()({ op: 'removeInput', pin: refOf(socket) }),
    },
  );
}

export function selectionActions(flow: Flow): Action[][] {
  const nodes = selectedNodes(flow);
  const links = flow.links.filter(({ id }) => state().selection.has(id));
  const [only] = nodes.length === 1 ? nodes : [];
  const unlink = () => flowEditor()({ op: 'unlink', links: links.map(({ from, to }) => ({ from, to })) });
  if (nodes.length === 0) {
    return [
      actions(links.length > 0 && { title: 'Break Link', icon: 'debug-disconnect', shortcut: 'Delete', run: unlink }),
    ];
  }
  const movable = nodes.filter(({ entry }) => !entry);
  return [only ? nodeActions(only) : [], shapingActions(nodes), movable.length > 0 ? copyingActions(movable) : []];
}

/** Folds the nodes that can be folded, unless some are folded already: then it unfolds those. */
export function foldAction(nodes: FlowNode[]): Action | undefined {
  const having = (fold: FlowNode['fold']) => nodes.filter((node) => node.fold === fold).map(({ id }) => id);
  const [open, folded] = [having('open'), having('folded')];
  if (folded.length > 0) {
    return {
      title: 'Unfold Formula',
      icon: 'unfold',
      shortcut: 'E',
      run: () => ask('fold', { nodes: folded, folded: false }),
    };
  }
  if (open.length === 0) return undefined;
  return {
    title: 'Fold into a Formula',
    icon: 'fold',
    shortcut: 'E',
    run: () => ask('fold', { nodes: open, folded: true }),
  };
}

function nodeActions(node: FlowNode): Action[] {
  const { opens, spareInputs } = node;
  const sockets = socketsOf(node);
  const inputs = sockets.filter(({ isInput, pin }) => isInput && pin.kind === 'data');
  const input =
    inputs.find(({ pin }) => !pin.linked && !pin.chip) ?? inputs.find(({ pin }) => !pin.linked) ?? inputs[0];
  const exits = sockets.filter(isExit);
  const onward = exits.find(({ pin }) => !pin.linked) ?? exits[0] ?? sockets.find(({ isInput }) => !isInput);
  const spare = spareInputs.map((name) => ({
    title: name,
    run: () => flowEditor()({ op: 'addInput', node: node.id, name }),
  }));
  return actions(
    opens !== undefined && { title: 'Open', icon: 'go-to-file', shortcut: 'O', run: () => show(opens) },
    input && { title: 'Edit Value…', icon: 'edit', shortcut: 'Enter', run: () => editPin(input) },
    node.formula !== undefined && {
      title: 'Edit as Text…',
      icon: 'symbol-operator',
      shortcut: 'F2',
      run: () => retype(node),
    },
    onward && { title: 'Link a New Node…', icon: 'add', shortcut: 'Space', run: () => addAt(onward) },
    spare.length > 0 && { title: 'Add Pin…', icon: 'diff-added', run: () => openMenu(under(node), spare) },
    { title: 'Comment…', icon: 'comment', shortcut: 'C', run: () => comment(node) },
  );
}

function shapingActions(nodes: FlowNode[]): Action[] {
  const movable = nodes.filter(({ entry }) => !entry);
  const [first] = movable;
  const sockets = nodes.flatMap(socketsOf);
  const collapse = (at: Point) => {
    const send = flowEditor();
    const submit = async (name: string) =>
      selectCreated(await send({ op: 'collapse', nodes: idsOf(movable), name: name || undefined }));
    openPrompt({ at, label: 'Name of the new function', submit });
  };
  const tidy = () => flowEditor()({ op: 'tidy', nodes: idsOf(nodes) });
  return actions(
    foldAction(nodes),
    first && {
      title: 'Collapse into a Function…',
      icon: 'symbol-method',
      shortcut: 'Ctrl+G',
      run: () => collapse(under(first)),
    },
    nodes.some(({ placed }) => placed) && { title: 'Tidy', icon: 'wand', shortcut: 'T', run: tidy },
    sockets.some(({ pin }) => pin.linked) && {
      title: 'Break Links',
      icon: 'debug-disconnect',
      run: () => breakLinks(sockets),
    },
  );
}

function copyingActions(selected: FlowNode[]): Action[] {
  const nodes = idsOf(selected);
  const copy = () => ask('copy', { ...shownBody(), nodes });
  const remove = async (send = flowEditor()) => {
    await send({ op: 'delete', nodes });
    select([]);
  };
  const cut = async () => {
    const send = flowEditor();
    await copy();
    await remove(send);
  };
  const duplicate = async () => {
    const { x, y, height } = selected.map(({ rect }) => rect).reduce(union);
    selectCreated(await flowEditor()({ op: 'duplicate', nodes, at: rounded({ x: x + 20, y: y + height + 30 }) }));
  };
  return [
    { title: 'Cut', shortcut: 'Ctrl+X', run: cut },
    { title: 'Copy as Text', icon: 'copy', shortcut: 'Ctrl+C', run: copy },
    { title: 'Duplicate', shortcut: 'Ctrl+D', run: duplicate },
    { title: 'Delete', icon: 'trash', shortcut: 'Delete', run: () => remove() },
  ];
}

function retype(node: FlowNode): void {
  const send = flowEditor();
  const submit = (text: string) => send({ op: 'setFormula', node: node.id, text });
  openPrompt({
    at: plus(toWindow(node.rect), { x: 0, y: -4 }),
    label: 'The node as text',
    value: node.formula,
    submit,
  });
}

function comment(node: FlowNode): void {
  const send = flowEditor();
  const submit = (text: string) => send({ op: 'comment', node: node.id, text });
  openPrompt({ at: under(node), label: 'Comment', value: node.comment, multiline: true, submit });
}

function addAt(socket: Socket): void {
  paletteFor(socket)(toWindow(plus(pointOf(socket), { x: socket.isInput ? -160 : 40, y: socket.isInput ? 20 : -13 })));
}

function selectedNodes({ nodes }: Flow): FlowNode[] {
  return nodes.filter(({ id }) => state().selection.has(id));
}

function isExit({ isInput, pin }: Socket): boolean {
  return !isInput && pin.kind === 'exec';
}

function idsOf(nodes: FlowNode[]): string[] {
  return nodes.map(({ id }) => id);
}

function under({ rect }: FlowNode): Point {
  return toWindow({ x: rect.x, y: rect.y + rect.height + 4 });
}

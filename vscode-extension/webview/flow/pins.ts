import type { FlowNode, Pin, PinRef, Point, Problem } from '../host';

/** A pin with its node. */
export interface Socket {
  node: FlowNode;
  pin: Pin;
  isInput: boolean;
}

export function socketsOf(node: FlowNode): Socket[] {
  return [...node.inputs, ...node.outputs].map((pin, index) => ({ node, pin, isInput: index < node.inputs.length }));
}

export function refOf({ node, pin }: Socket): PinRef {
  return { node: node.id, pin: pin.id };
}

export function keyOf({ node, pin }: PinRef): string {
  return JSON.stringify([node, pin]);
}

export function pointOf({ node: { rect }, pin, isInput }: Socket): Point {
  return { x: rect.x + (isInput ? 0 : rect.width), y: rect.y + pin.y };
}

/** The class that gives it its colour. */
export function colourOf({ kind, type }: Pick<Pin, 'kind' | 'type'>): string {
  return kind === 'exec' ? 'exec' : `family-${type?.family ?? 'Unknown'}`;
}

export function nameOfPin({ node, pin, isInput }: Socket): string {
  if (pin.label) return pin.label;
  if (pin.kind === 'exec') return isInput ? 'run' : 'then';
  const data = node.inputs.filter(({ kind }) => kind === 'data');
  return !isInput ? 'result' : data.length > 1 ? `input ${data.indexOf(pin) + 1}` : 'input';
}

/** The node's own, and those of its pins. */
export function problemsOf(node: FlowNode): Problem[] {
  return [node, ...node.inputs, ...node.outputs].flatMap(({ problems }) => problems);
}

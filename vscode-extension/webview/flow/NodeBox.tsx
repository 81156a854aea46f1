import type { Node, NodeProps } from '@xyflow/react';
import { memo, type MouseEvent, type PointerEvent, type ReactNode } from 'react';
import { followDrag } from '../canvas/drag';
import { Anchors } from '../canvas/scene';
import { PinValue, useDebugLook } from '../debug/debugging';
import { decorationOf } from '../decoration';
import type { FlowNode } from '../host';
import { attempt, state, useEditor } from '../store';
import { openMenu } from '../ui/Menu';
import { pointerOf } from '../ui/Popup';
import { Markdown, withTip } from '../ui/Tip';
import { activate, breakLinks, pinActions } from './actions';
import { dragLink } from './linking';
import { editPin, inputSetter, rangeOf } from './PinEditor';
import { colourOf, keyOf, nameOfPin, problemsOf, refOf, socketsOf, type Socket } from './pins';

export type BoxNode = Node<{ node: FlowNode }>;

const HEADER_HEIGHT = 26;

export const NodeBox = memo(function NodeBox({ data: { node } }: NodeProps<BoxNode>): ReactNode {
  const { className, badge, remarks } = decorationOf({ ...node, problems: problemsOf(node) });
  const looks = [
    node.shape,
    node.loose && 'loose',
    node.fold === 'folded' && 'folded',
    className,
    useDebugLook(node.id),
  ].filter(Boolean);
  const tip = () =>
    (remarks ?? node.doc ?? node.formula) && (
      <>
        {remarks}
        {node.doc ? <Markdown text={node.doc} /> : node.formula && <pre>{node.formula}</pre>}
      </>
    );
  return (
    <div className={`node ${looks.join(' ')}`} onDoubleClick={() => attempt(() => activate(node))} {...withTip(tip)}>
      <Anchors />
      {node.shape === 'Card' && (
        <header className={node.rect.height > HEADER_HEIGHT ? '' : 'whole'}>{node.title}</header>
      )}
      {socketsOf(node).map((socket) => (
        <PinRow key={socket.pin.id} socket={socket} />
      ))}
      {node.notes.length > 0 && <p className="notes">{node.notes.join('\n')}</p>}
      {badge}
    </div>
  );
});

function PinRow({ socket }: { socket: Socket }): ReactNode {
  const { node, pin, isInput } = socket;
  const key = keyOf(refOf(socket));
  const light = useEditor(({ dragged }) => (dragged?.lit.size ? (dragged.lit.get(key) ?? 'unfit') : ''));
  const isTarget = useEditor(({ dragged }) => dragged?.target === key);
  const { className, remarks } = decorationOf(pin);
  const isMissing = isInput && pin.kind === 'data' && !pin.linked && !pin.chip;
  const isInHeader = node.shape === 'Card' && pin.y < HEADER_HEIGHT;
  const looks = [
    isInput ? 'input' : 'output',
    isInHeader && 'in-header',
    colourOf(pin),
    light,
    isTarget && 'target',
    className,
  ];

  const press = (event: PointerEvent) => {
    const { picture } = state();
    if (picture?.kind !== 'flow') return;
    const click = () => (event.altKey ? breakLinks([socket]) : editPin(socket));
    followDrag(event, () => dragLink(picture, socket), click);
  };
  const edit = (event: MouseEvent) => {
    if (event.shiftKey || event.ctrlKey || event.metaKey) return;
    const truth = pin.field?.kind === 'bool' ? pin.field.value : undefined;
    attempt(() => (truth === undefined ? editPin(socket) : inputSetter(socket)({ value: !truth })));
  };
  const openPinMenu = (event: MouseEvent) => {
    event.preventDefault();
    event.stopPropagation();
    openMenu(pointerOf(event), pinActions(socket));
  };
  const about = [pin.type?.name, rangeOf(pin.field)].filter(Boolean).join(', ');
  const tip = () => (
    <>
      {remarks}
      <pre>
        {nameOfPin(socket)}
        {about && `: ${about}`}
        {pin.text && ` = ${pin.text}`}
      </pre>
    </>
  );
  return (
    <div className={`pin ${looks.filter(Boolean).join(' ')}`} style={{ top: pin.y }}>
      <span
        className={`socket nodrag nopan ${pin.linked ? 'linked' : isMissing ? 'missing' : ''}`}
        role="button"
        aria-label={nameOfPin(socket)}
        onPointerDown={press}
        onContextMenu={openPinMenu}
        {...withTip(tip)}
      />
      <PinValue pin={key} />
      {pin.label && <span className="label">{pin.label}</span>}
      {!isInput && node.shape !== 'Card' && (
        <span className={`title ${node.title.length === 1 ? 'sign' : ''}`}>{node.title}</span>
      )}
      {pin.chip && (
        <span
          className={`chip ${pin.chip.kind} ${pin.chip.type ? colourOf({ kind: 'data', type: pin.chip.type }) : ''}`}
          onClick={edit}
          onDoubleClick={(event) => event.stopPropagation()}
          onContextMenu={openPinMenu}
          {...withTip(tip)}
        >
          {pin.chip.text}
        </span>
      )}
    </div>
  );
}

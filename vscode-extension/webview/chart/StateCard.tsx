import type { Node, NodeProps } from '@xyflow/react';
import { memo, type MouseEvent, type PointerEvent, type ReactNode } from 'react';
import { followDrag } from '../canvas/drag';
import { Anchors } from '../canvas/scene';
import { useDebugLook } from '../debug/debugging';
import { decorationOf } from '../decoration';
import type { Chart, StateBox } from '../host';
import { select } from '../navigation';
import { activateDeclaration, declarationActions, openMembers } from '../panels/declarations';
import { attempt, state, useEditor } from '../store';
import { Icon } from '../ui/Icon';
import { openMenu } from '../ui/Menu';
import { below, pointerOf } from '../ui/Popup';
import { withTip } from '../ui/Tip';
import { isMarker, textHeight } from './boxes';
import { dragArrow } from './gestures';

export type StateNode = Node<{ chart: Chart; box: StateBox; looks: string }>;

const WORDS: Partial<Record<StateBox['kind'], string>> = {
  Machine: 'machine',
  Behaviour: 'behaviour',
  Parallel: 'parallel',
};

export const StateCard = memo(function StateCard({ data: { chart, box, looks } }: NodeProps<StateNode>): ReactNode {
  const isTarget = useEditor(({ dragged }) => dragged?.target === box.id);
  const { className, badge, remarks } = decorationOf(box);
  const draw = (event: PointerEvent) => followDrag(event, () => dragArrow(chart, box));
  const classes = `state ${box.kind} ${looks} ${className} ${useDebugLook(box.id)} ${isTarget ? 'target' : ''}`;
  if (isMarker(box)) {
    const help = box.kind === 'Start' ? 'Drag to the initial state.' : 'Drag to a state that any other may go to.';
    return (
      <div className={`${classes} nodrag`} onPointerDown={draw} {...withTip(() => help)}>
        <Anchors />
        {box.kind === 'Any' && box.name}
      </div>
    );
  }
  const add = (event: MouseEvent) => {
    event.stopPropagation();
    attempt(() => openMembers(box.id, below(event)));
  };
  const hasLines = box.notes.length + box.members.length > 0;
  return (
    <div className={classes}>
      <Anchors />
      {box.parent !== undefined && <div className="rim nodrag" onPointerDown={draw} />}
      <div
        className={`face ${hasLines ? 'ruled' : ''}`}
        style={{ minHeight: textHeight(box) }}
        {...withTip(() => remarks)}
      >
        <header onDoubleClick={(event) => attempt(() => activateDeclaration(box.id, pointerOf(event)))}>
          <b>{box.name}</b> {WORDS[box.kind]}
        </header>
        {box.notes.length > 0 && <p className="notes">{box.notes.join('\n')}</p>}
        {box.members.map((member, index) => (
          <Member key={index} member={member} />
        ))}
      </div>
      <span className="knobs nodrag">
        <button tabIndex={-1} title="Add a handler, state or variable" aria-label={`Add to ${box.name}`} onClick={add}>
          <Icon name="add" />
        </button>
        {box.parent !== undefined && (
          <button
            tabIndex={-1}
            title="Drag to draw a transition"
            aria-label={`Transition from ${box.name}`}
            onPointerDown={draw}
          >
            <Icon name="arrow-right" />
          </button>
        )}
      </span>
      {badge}
    </div>
  );
});

function Member({ member }: { member: StateBox['members'][number] }): ReactNode {
  const { address, head, detail } = member;
  const isSelected = useEditor(({ selection }) => address !== undefined && selection.has(address));
  const { className, remarks } = decorationOf(member);
  const handle = (work: (address: string, event: MouseEvent) => unknown) => (event: MouseEvent) => {
    if (address === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(() => work(address, event));
  };
  const openActions = (address: string, event: MouseEvent) => {
    select([address]);
    openMenu(pointerOf(event), ...declarationActions(state().selection, pointerOf(event)));
  };
  return (
    <div
      className={`member ${className} ${isSelected ? 'selected' : ''}`}
      onClick={handle((address) => select([address]))}
      onDoubleClick={handle((address, event) => activateDeclaration(address, pointerOf(event), member.opens))}
      onContextMenu={handle(openActions)}
      {...withTip(() => remarks)}
    >
      <span>{head}</span> {detail}
    </div>
  );
}

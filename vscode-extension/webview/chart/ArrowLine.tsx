import { EdgeLabelRenderer, type Edge, type EdgeProps } from '@xyflow/react';
import { memo, type MouseEvent, type PointerEvent, type ReactNode } from 'react';
import { followDrag } from '../canvas/drag';
import { useDebugLook } from '../debug/debugging';
import { decorationOf } from '../decoration';
import { borderPoint, centre, distance, endsOf, headOf, minus, pathOf, plus, straight, times } from '../geometry';
import type { Arrow, Chart, Point, Rect, Route } from '../host';
import { show } from '../navigation';
import { openForm } from '../panels/DeclarationForm';
import { attempt } from '../store';
import { pointerOf } from '../ui/Popup';
import { withTip } from '../ui/Tip';
import { dragArrowEnd } from './gestures';

export type ArrowEdge = Edge<{ chart: Chart; arrow: Arrow; from: Rect; to: Rect }>;

export const ArrowLine = memo(function ArrowLine(props: EdgeProps<ArrowEdge>): ReactNode {
  const debugLook = useDebugLook(props.id);
  if (!props.data) return null;
  const { chart, arrow, from, to } = props.data;
  const { route, labelAt } = follow(
    arrow,
    [from, { x: props.sourceX, y: props.sourceY }],
    [to, { x: props.targetX, y: props.targetY }],
  );
  const { className, badge, remarks } = decorationOf(arrow);
  const looks = `${arrow.kind} ${className} ${debugLook} ${props.selected ? 'selected' : ''}`;
  const open = (event: MouseEvent) => {
    if (arrow.kind === 'transition') openForm(arrow.id, pointerOf(event));
    else attempt(() => arrow.opens && show(arrow.opens));
  };
  const [start, tip] = endsOf(route);
  const grip = (end: 'from' | 'to', { x, y }: Point) => (
    <div
      className="grip nodrag nopan"
      role="button"
      aria-label={end === 'from' ? 'Source of the arrow' : 'Target of the arrow'}
      style={{ left: x, top: y }}
      onPointerDown={(event: PointerEvent) => followDrag(event, () => dragArrowEnd(chart, arrow, end))}
    />
  );
  const { width, height } = arrow.labelRect;
  return (
    <g onDoubleClick={open} {...withTip(() => remarks)}>
      <path className="reach" d={pathOf(route)} />
      <path className={`arrow ${looks}`} d={pathOf(route)} />
      <path className={`arrow head ${looks}`} d={headOf(route)} />
      <EdgeLabelRenderer>
        {arrow.label.length > 0 && (
          <div className={`arrow-label nopan ${looks}`} style={{ left: labelAt.x, top: labelAt.y, width, height }}>
            {arrow.label.map((line, index) => (
              <div key={index} className={line.startsWith('//') ? 'notes' : undefined}>
                {line}
              </div>
            ))}
            {badge}
          </div>
        )}
        {props.selected && arrow.kind === 'transition' && grip('from', start)}
        {props.selected && grip('to', tip)}
      </EdgeLabelRenderer>
    </g>
  );
});

/** Where the arrow lies while its boxes, each given as drawn and with its present corner, are being dragged. */
function follow(
  arrow: Arrow,
  [from, fromAt]: [Rect, Point],
  [to, toAt]: [Rect, Point],
): { route: Route; labelAt: Point } {
  const moved = minus(fromAt, from);
  if (distance(moved, minus(toAt, to)) < 1) {
    return { route: arrow.route.map((at) => plus(at, moved)), labelAt: plus(arrow.labelRect, moved) };
  }
  const [source, target] = [
    { ...from, ...fromAt },
    { ...to, ...toAt },
  ];
  const [start, end] = [borderPoint(source, centre(target)), borderPoint(target, centre(source))];
  const labelAt = minus(times(plus(start, end), 0.5), minus(centre(arrow.labelRect), arrow.labelRect));
  return { route: straight(start, end), labelAt };
}

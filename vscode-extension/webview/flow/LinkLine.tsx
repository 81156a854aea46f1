import type { Edge, EdgeProps } from '@xyflow/react';
import { memo, useId, type MouseEvent, type ReactNode } from 'react';
import { useDebugLook } from '../debug/debugging';
import { decorationOf } from '../decoration';
import { flowEditor } from '../edits';
import { across, distance, endsOf, minus, pathOf, plus } from '../geometry';
import type { Link, Route } from '../host';
import { attempt, useEditor } from '../store';
import { withTip } from '../ui/Tip';
import { colourOf, type Socket } from './pins';

export type LinkEdge = Edge<{ link: Link; route: Route; from: Socket; to: Socket }>;

export const LinkLine = memo(function LinkLine(props: EdgeProps<LinkEdge>): ReactNode {
  const gradient = useId();
  const debugLook = useDebugLook(props.id);
  // A link that is shown as a name on its input gets a line only while one of its nodes is selected.
  const isInFocus = useEditor(({ selection }) =>
    [props.source, props.target, props.id].some((id) => selection.has(id)),
  );
  if (!props.data || (!props.data.link.route && !isInFocus)) return null;
  const { link, from, to } = props.data;
  const fromMoved = minus({ x: props.sourceX, y: props.sourceY }, from.node.rect);
  const toMoved = minus({ x: props.targetX, y: props.targetY }, to.node.rect);
  const [drawnStart, drawnEnd] = endsOf(props.data.route);
  const [start, end] = [plus(drawnStart, fromMoved), plus(drawnEnd, toMoved)];
  const route =
    distance(fromMoved, toMoved) < 1 ? props.data.route.map((at) => plus(at, fromMoved)) : across(start, end);

  const [first, last] = [colourOf(from.pin), colourOf(to.pin)];
  const looks = [
    first,
    from.node.loose && 'loose',
    !link.route && 'named',
    link.conversion,
    decorationOf(link).className,
    debugLook,
  ].filter(Boolean);
  const cut = ({ altKey }: MouseEvent) => {
    if (altKey) attempt(() => flowEditor()({ op: 'unlink', links: [{ from: link.from, to: link.to }] }));
  };
  const types = link.conversion ? [from, to] : [from];
  const tip = () => from.pin.type && <pre>{types.map(({ pin }) => pin.type?.name).join(' → ')}</pre>;
  return (
    <g onClick={cut} {...withTip(tip)}>
      {first !== last && (
        <linearGradient id={gradient} gradientUnits="userSpaceOnUse" x1={start.x} y1={start.y} x2={end.x} y2={end.y}>
          <stop offset={0} className={first} />
          <stop offset={1} className={last} />
        </linearGradient>
      )}
      <path className="reach" d={pathOf(route)} />
      <path
        className={`link ${looks.join(' ')}`}
        d={pathOf(route)}
        style={first === last ? undefined : { stroke: `url("#${gradient}")` }}
      />
      {link.turn && (
        <g className="turn" transform={`translate(${end.x - 19},${end.y})`}>
          <circle r={8} />
          <text>{link.turn}</text>
        </g>
      )}
    </g>
  );
});

import type { Point, Rect, Route } from './host';

export const ORIGIN: Point = { x: 0, y: 0 };

export function plus(a: Point, b: Point): Point {
  return { x: a.x + b.x, y: a.y + b.y };
}

export function minus(a: Point, b: Point): Point {
  return { x: a.x - b.x, y: a.y - b.y };
}

export function times({ x, y }: Point, factor: number): Point {
  return { x: x * factor, y: y * factor };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function rounded({ x, y }: Point): Point {
  return { x: Math.round(x), y: Math.round(y) };
}

export function centre(rect: Rect): Point {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

export function contains(rect: Rect, { x, y }: Point, margin = 0): boolean {
  const middle = centre(rect);
  return Math.abs(x - middle.x) <= rect.width / 2 + margin && Math.abs(y - middle.y) <= rect.height / 2 + margin;
}

export function union(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  const [right, bottom] = [Math.max(a.x + a.width, b.x + b.width), Math.max(a.y + a.height, b.y + b.height)];
  return { x, y, width: right - x, height: bottom - y };
}

export function least<T>(items: T[], cost: (item: T) => number): T | undefined {
  return items.reduce<T | undefined>(
    (best, item) => (best === undefined || cost(item) < cost(best) ? item : best),
    undefined,
  );
}

/** Where the line from the centre of a box to `toward` leaves the box. */
export function borderPoint(rect: Rect, toward: Point): Point {
  const step = minus(toward, centre(rect));
  const scale = Math.min(rect.width / Math.abs(step.x), rect.height / Math.abs(step.y)) / 2;
  return Number.isFinite(scale) ? plus(centre(rect), times(step, scale)) : centre(rect);
}

export function endsOf(route: Route): [Point, Point] {
  return [route[0] ?? ORIGIN, route.at(-1) ?? ORIGIN];
}

/** A curve that heads right at both ends. */
export function across(start: Point, end: Point): Route {
  const handle = { x: Math.max((end.x - start.x) / 2, end.x < start.x ? 60 : 0), y: 0 };
  return [start, plus(start, handle), minus(end, handle), end];
}

/** A curve that hangs under whatever lies between its ends. */
export function sagging(start: Point, end: Point): Route {
  const sag = Math.min(150, distance(start, end) / 3);
  return [start, plus(start, { x: 40, y: sag }), plus(end, { x: -40, y: sag }), end];
}

export function straight(start: Point, end: Point): Route {
  return [start, start, end, end];
}

export function pathOf(route: Route): string {
  return route.map(({ x, y }, index) => `${index === 0 ? 'M' : index === 1 ? 'C' : ''}${x},${y}`).join(' ');
}

/** The outline of an arrow's head at the end of a route. */
export function headOf(route: Route): string {
  const [, tip] = endsOf(route);
  const before = route.findLast((point) => distance(point, tip) > 0) ?? minus(tip, { x: 0, y: 1 });
  const along = times(minus(tip, before), 1 / distance(tip, before));
  const [base, side] = [minus(tip, times(along, 8)), times({ x: -along.y, y: along.x }, 4.5)];
  return `M${[tip, plus(base, side), minus(base, side)].map(({ x, y }) => `${x},${y}`).join(' ')}Z`;
}

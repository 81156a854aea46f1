// A world from above: x runs to the right, and z down the screen.

import type { Shape, Vector } from '../../src/debug/protocol';

export type Point = [x: number, z: number];

/** The part of the ground that is shown. */
export interface Area {
  least: Point;
  most: Point;
}

/** A shape from above: all that is within `radius` of a polygon. */
interface Outline {
  corners: Point[];
  radius: number;
}

const MARGIN = 1.08;
/** In pixels, so that nothing is too small to see. */
const SMALLEST = 1.5;

function cross([ax, ay, az]: Vector, [bx, by, bz]: Vector): Vector {
  return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
}

/** Where a point of the shape is on the ground. */
function project({ position, rotation: [x, y, z, w] }: Shape, point: Vector): Point {
  const once = cross([x, y, z], point);
  const twice = cross([x, y, z], once);
  const along = (axis: 0 | 2) => position[axis] + point[axis] + 2 * (w * once[axis] + twice[axis]);
  return [along(0), along(2)];
}

function outlineOf(shape: Shape): Outline {
  const [x, y, z] = [shape.size[0] / 2, shape.size[1] / 2, shape.size[2] / 2];
  if (shape.kind !== 'box') return { corners: [y - x, x - y].map((end) => project(shape, [0, end, 0])), radius: x };
  const corners = [-x, x].flatMap((a) => [-y, y].flatMap((b) => [-z, z].map((c) => project(shape, [a, b, c]))));
  return { corners: hull(corners), radius: 0 };
}

/** The convex polygon around some points, as its lower chain and then its upper. */
function hull(points: Point[]): Point[] {
  const chain = (sorted: Point[]) => {
    const kept: Point[] = [];
    for (const [x, z] of sorted) {
      const bendsIn = ([a, b]: Point[]) => a && b && (b[0] - a[0]) * (z - a[1]) <= (b[1] - a[1]) * (x - a[0]);
      while (bendsIn(kept.slice(-2))) kept.pop();
      kept.push([x, z]);
    }
    return kept.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return [...chain(sorted), ...chain(sorted.toReversed())];
}

/** The area that holds the old one and all the shapes. */
export function around(shapes: Shape[], old: Area | undefined): Area | undefined {
  let area = old;
  for (const { corners, radius } of shapes.map(outlineOf)) {
    for (const [x, z] of corners.filter((corner) => corner.every(Number.isFinite))) {
      const { least, most } = area ?? { least: [x - 1, z - 1], most: [x + 1, z + 1] };
      area = {
        least: [Math.min(least[0], x - radius), Math.min(least[1], z - radius)],
        most: [Math.max(most[0], x + radius), Math.max(most[1], z + radius)],
      };
    }
  }
  return area;
}

/** Pixels to a unit of the world. */
export function scaleOf({ least, most }: Area, width: number, height: number): number {
  return Math.min(width / (most[0] - least[0]), height / (most[1] - least[1])) / MARGIN;
}

export function draw(canvas: HTMLCanvasElement, shapes: Shape[], area: Area | undefined): void {
  const [width, height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  [canvas.width, canvas.height] = [width, height];
  const pen = canvas.getContext('2d');
  if (!pen || !area) return;
  const scale = scaleOf(area, width, height);
  const middle = (axis: 0 | 1) => (scale * (area.least[axis] + area.most[axis])) / 2;
  pen.setTransform(scale, 0, 0, scale, width / 2 - middle(0), height / 2 - middle(1));
  pen.lineCap = pen.lineJoin = 'round';
  const top = ({ position, size }: Shape) => position[1] + size[1] / 2;
  for (const shape of shapes.toSorted((a, b) => top(a) - top(b))) {
    const { corners, radius } = outlineOf(shape);
    const [red, green, blue, opacity] = shape.color;
    pen.fillStyle = pen.strokeStyle = `color(srgb ${red} ${green} ${blue} / ${opacity})`;
    pen.beginPath();
    // A line of no length has no ends to round.
    corners.forEach(([x, z], index) => pen.lineTo(x + (index * 0.01) / scale, z));
    if (shape.kind === 'box') {
      pen.closePath();
      pen.fill();
    }
    pen.lineWidth = Math.max(2 * radius, SMALLEST / scale);
    pen.stroke();
  }
}

const SMALLEST = 0.05;
const LARGEST = 4;
/** The canvas's padding on both sides together. */
const MARGINS = 24;

/** Zooms and pans a picture in a scrolling canvas. */
export class Viewport {
  scale = 1;
  /** Until the user zooms, the picture follows the canvas's width. */
  private isFitted = true;

  constructor(
    private readonly canvas: HTMLElement,
    private readonly picture: HTMLImageElement,
    private readonly onZoom: (scale: number) => void,
  ) {
    const refresh = () => (this.isFitted ? this.fit() : this.resize(this.scale));
    picture.addEventListener('load', refresh);
    new ResizeObserver(refresh).observe(canvas);
    canvas.addEventListener('wheel', (event) => this.onWheel(event), { passive: false });
    picture.addEventListener('pointerdown', (event) => picture.setPointerCapture(event.pointerId));
    picture.addEventListener('pointermove', (event) => {
      if (picture.hasPointerCapture(event.pointerId)) canvas.scrollBy(-event.movementX, -event.movementY);
    });
  }

  reset(): void {
    this.isFitted = true;
    this.canvas.scrollTo(0, 0);
  }

  fit(): void {
    this.isFitted = true;
    this.resize(Math.min(1, (this.canvas.clientWidth - MARGINS) / (this.picture.naturalWidth || 1)));
  }

  /** What is under the given point of the window, or else the middle of the canvas, stays there. */
  zoomTo(scale: number, fixed = middle(this.canvas)): void {
    this.isFitted = false;
    const before = this.picture.getBoundingClientRect();
    if (before.width === 0) return;
    this.resize(scale);
    const after = this.picture.getBoundingClientRect();
    const growth = after.width / before.width;
    this.canvas.scrollBy(
      after.x + (fixed.x - before.x) * growth - fixed.x,
      after.y + (fixed.y - before.y) * growth - fixed.y,
    );
  }

  private resize(scale: number): void {
    this.scale = Math.min(LARGEST, Math.max(SMALLEST, scale));
    this.picture.style.width = `${this.picture.naturalWidth * this.scale}px`;
    this.onZoom(this.scale);
  }

  /** A pinch arrives as the wheel with Ctrl. */
  private onWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoomTo(this.scale * Math.exp(-event.deltaY / 400), { x: event.clientX, y: event.clientY });
  }
}

function middle(element: HTMLElement): { x: number; y: number } {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

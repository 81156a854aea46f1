import { autoUpdate, shift, useFloating } from '@floating-ui/react-dom';
import { createContext, useContext, useEffect, useLayoutEffect, type KeyboardEvent, type ReactNode } from 'react';
import type { Point } from '../host';
import { state, update, useEditor } from '../store';

const PopupKey = createContext(0);
let popups = 0;

/** There is one popup at a time. */
export function openPopup(content: ReactNode): void {
  update({ popup: { content, key: ++popups }, tip: undefined });
}

/** Closes the popup that calls it, unless another has taken its place. */
export function useClose(): () => void {
  const key = useContext(PopupKey);
  return () => {
    if (state().popup?.key === key) update({ popup: undefined });
  };
}

export function CurrentPopup(): ReactNode {
  const popup = useEditor(({ popup }) => popup);
  return (
    popup && (
      <PopupKey key={popup.key} value={popup.key}>
        {popup.content}
      </PopupKey>
    )
  );
}

/** The place under what was clicked. */
export function below({ currentTarget }: { currentTarget: Element }): Point {
  const { left, bottom } = currentTarget.getBoundingClientRect();
  return { x: left, y: bottom + 2 };
}

export function pointerOf({ clientX, clientY }: { clientX: number; clientY: number }): Point {
  return { x: clientX, y: clientY };
}

interface Props {
  /** Its top left corner in the window, if there is room. */
  at: Point;
  label: string;
  className: string;
  role?: 'dialog' | 'menu';
  /** Comes before it closes for a click elsewhere. */
  onLeave?: () => void;
  onKeyDown?: (event: KeyboardEvent) => void;
  children: ReactNode;
}

export function Popup({ at, label, className, role = 'dialog', onLeave, onKeyDown, children }: Props): ReactNode {
  const close = useClose();
  const { refs, floatingStyles } = useFloating({
    strategy: 'fixed',
    placement: 'bottom-start',
    middleware: [shift({ padding: 6, crossAxis: true })],
    whileElementsMounted: autoUpdate,
  });
  useLayoutEffect(() => {
    refs.setReference({ getBoundingClientRect: () => new DOMRect(at.x, at.y) });
  }, [refs, at]);
  useLayoutEffect(() => {
    if (!refs.floating.current?.contains(document.activeElement)) refs.floating.current?.focus();
  }, [refs]);
  useEffect(() => {
    const leave = ({ target }: PointerEvent) => {
      if (refs.floating.current?.contains(target as Node)) return;
      onLeave?.();
      close();
    };
    document.addEventListener('pointerdown', leave, true);
    return () => document.removeEventListener('pointerdown', leave, true);
  });
  return (
    <div
      ref={refs.setFloating}
      className={`popup ${className}`}
      style={floatingStyles}
      role={role}
      aria-label={label}
      tabIndex={-1}
      onKeyDown={(event) => (event.key === 'Escape' ? close() : onKeyDown?.(event))}
    >
      {children}
    </div>
  );
}

/** The row that an up or down arrow key leads to, in a list that wraps around. */
export function rowAfter(event: KeyboardEvent, row: number, rows: number): number {
  const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
  if (step === 0 || rows === 0) return row;
  event.preventDefault();
  return (Math.max(row, step < 0 ? 0 : -1) + step + rows) % rows;
}

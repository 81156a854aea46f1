import type { MouseEvent, ReactNode } from 'react';
import { attempt } from '../store';

/** One of VS Code's own icons. */
export function Icon({ name }: { name: string }): ReactNode {
  return <i className={`codicon codicon-${name}`} aria-hidden />;
}

interface ButtonProps {
  icon: string;
  title: string;
  shortcut?: string;
  pressed?: boolean;
  disabled?: boolean;
  run: (event: MouseEvent) => unknown;
}

export function IconButton({ icon, title, shortcut, pressed, disabled, run }: ButtonProps): ReactNode {
  const click = (event: MouseEvent) => {
    event.stopPropagation();
    attempt(() => run(event));
  };
  return (
    <button
      className="icon-button"
      title={shortcut ? `${title} (${shortcut})` : title}
      aria-label={title}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={click}
    >
      <Icon name={icon} />
    </button>
  );
}

export function Button({ children, run }: { children: ReactNode; run: (event: MouseEvent) => unknown }): ReactNode {
  return (
    <button className="button" onClick={(event) => attempt(() => run(event))}>
      {children}
    </button>
  );
}

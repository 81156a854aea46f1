import { useState, type ReactNode } from 'react';
import type { Point } from '../host';
import { attempt } from '../store';
import { Icon } from './Icon';
import { shortcutLabel } from './keys';
import { openPopup, Popup, rowAfter, useClose } from './Popup';

/** Something that the user can do now, from a menu or by its key. */
export interface Action {
  title: string;
  icon?: string;
  /** Such as `F2` or `Ctrl+D`, where Ctrl stands for Command on a Mac. */
  shortcut?: string;
  run: () => unknown;
}

/** Keeps those of a list that apply. */
export function actions(...list: (Action | Action[] | false | undefined)[]): Action[] {
  return list.flatMap((action) => action || []);
}

/** A rule is drawn between the groups. */
export function openMenu(at: Point, ...groups: Action[][]): void {
  if (groups.flat().length > 0) openPopup(<Menu at={at} groups={groups} />);
}

function Menu({ at, groups }: { at: Point; groups: Action[][] }): ReactNode {
  const close = useClose();
  const [row, setRow] = useState(-1);
  const all = groups.flat();
  const choose = (action: Action | undefined) => {
    close();
    attempt(() => action?.run());
  };
  return (
    <Popup
      at={at}
      label="Actions"
      className="menu"
      role="menu"
      onKeyDown={(event) => {
        if (event.key !== 'Enter') return setRow(rowAfter(event, row, all.length));
        event.preventDefault();
        choose(all[row]);
      }}
    >
      {all.map((action, index) => (
        <div
          key={index}
          role="menuitem"
          aria-label={action.title}
          className={`${index === row ? 'active' : ''} ${groups.some(([first]) => first === action) ? 'first' : ''}`}
          onMouseMove={() => setRow(index)}
          onClick={() => choose(action)}
        >
          <Icon name={action.icon ?? 'blank'} />
          <span>{action.title}</span>
          {action.shortcut && <kbd>{shortcutLabel(action.shortcut)}</kbd>}
        </div>
      ))}
    </Popup>
  );
}

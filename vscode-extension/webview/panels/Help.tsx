import type { ReactNode } from 'react';
import type { Point } from '../host';
import { shortcutLabel } from '../ui/keys';
import { Popup } from '../ui/Popup';

const HELP: Record<string, [how: string, what: string][]> = {
  Looking: [
    ['Right-drag, Alt+drag', 'pan'],
    ['Wheel, + - 1', 'zoom'],
    ['Home, F', 'fit all, fit the selection'],
    ['Double-click, O', 'open a handler or function'],
    ['Alt+Left, Alt+Up', 'back, up to the chart'],
    ['S, P, M', 'text, panels, minimap'],
  ],
  Editing: [
    ['Right-click, Space', 'add'],
    ['Drag, arrows, Ctrl+A', 'select'],
    ['Shift+arrows, T', 'move, tidy'],
    ['Enter, F2, C', 'edit, rename, comment'],
    ['Ctrl+Z, Ctrl+Y', 'undo, redo'],
  ],
  'Flow graphs': [
    ['Drag a pin', 'link; with Shift, one more link'],
    ['Alt+click', 'break a link'],
    ['Ctrl+C X V D', 'copy, cut, paste, duplicate'],
    ['E', 'fold or unfold a formula'],
    ['Ctrl+G', 'collapse into a function'],
  ],
  'State charts': [
    ['Drag an edge, L', 'draw a transition'],
    ['Drop on a state', 'move into it'],
    ['I', 'make initial'],
  ],
};

export function Help({ at }: { at: Point }): ReactNode {
  return (
    <Popup at={at} label="Mouse and keys" className="help">
      <table>
        {Object.entries(HELP).map(([title, rows]) => (
          <tbody key={title}>
            <tr>
              <th colSpan={2}>{title}</th>
            </tr>
            {rows.map(([how, what]) => (
              <tr key={how}>
                <td>
                  <kbd>{shortcutLabel(how)}</kbd>
                </td>
                <td>{what}</td>
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </Popup>
  );
}

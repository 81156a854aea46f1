// What is drawn on top of an element because of the text that it stands for. Every node, pin, link, state, member and
// arrow passes through here, so a new kind of mark needs only this file and a style.

import type { ReactNode } from 'react';
import type { Problem, Range } from './host';
import { Icon } from './ui/Icon';
import { Message } from './ui/Message';

export interface Decorated {
  problems?: Problem[];
  range?: Range;
}

export interface Decoration {
  className: string;
  /** For the element's corner. */
  badge: ReactNode;
  /** For its tooltip. */
  remarks: ReactNode;
}

export function decorationOf({ problems = [] }: Decorated): Decoration {
  if (problems.length === 0) return { className: '', badge: null, remarks: null };
  const severity = problems.some((problem) => problem.severity === 'error') ? 'error' : 'warning';
  return {
    className: `has-${severity}`,
    badge: (
      <span className={`badge ${severity}`} role="img" aria-label={problems.map(({ message }) => message).join('\n')}>
        <Icon name={severity} />
      </span>
    ),
    remarks: problems.map((problem, index) => (
      <p key={index} className={`problem ${problem.severity}`}>
        <Icon name={problem.severity} />
        <span>
          <Message text={problem.message} /> <small>{problem.code}</small>
        </span>
      </p>
    )),
  };
}

import type { ReactNode } from 'react';

/** Words from the language server, which puts code in backticks. */
export function Message({ text }: { text: string }): ReactNode {
  return (
    <span className="message">
      {text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </span>
  );
}

import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import type { Point } from '../host';
import { attempt, messageOf } from '../store';
import { Message } from './Message';
import { openPopup, Popup, useClose } from './Popup';

interface Props {
  at: Point;
  label: string;
  value?: string;
  placeholder?: string;
  /** Shift+Enter then starts a new line. */
  multiline?: boolean;
  /** If it is refused, the prompt stays and says why. */
  submit: (text: string) => Promise<unknown>;
}

export function openPrompt(props: Props): void {
  openPopup(<Prompt {...props} />);
}

function Prompt({ value = '', ...props }: Props): ReactNode {
  const [text, setText] = useState(value);
  return <TextPopup {...props} text={text} setText={setText} isChanged={text !== value} />;
}

interface TextPopupProps extends Omit<Props, 'value'> {
  text: string;
  setText: (text: string) => void;
  isChanged: boolean;
  /** Other ways to answer. They hand their work to `finish`. */
  extras?: (finish: (work: () => Promise<unknown>) => void) => ReactNode;
}

/** Takes a text. Enter submits it, and so does a click elsewhere if it has been changed. */
export function TextPopup(props: TextPopupProps): ReactNode {
  const { at, label, placeholder, multiline, text, setText, isChanged, submit, extras } = props;
  const close = useClose();
  const [refusal, setRefusal] = useState<string>();
  const isSent = useRef(false);
  const finish = (work: () => Promise<unknown>) => {
    if (isSent.current) return;
    isSent.current = true;
    const refuse = (problem: unknown) => {
      isSent.current = false;
      setRefusal(messageOf(problem));
    };
    attempt(() => work().then(close, refuse));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || event.nativeEvent.isComposing || (multiline && event.shiftKey)) return;
    event.preventDefault();
    finish(() => submit(text));
  };
  const onLeave = () => {
    if (isChanged && !isSent.current && !refusal) attempt(() => submit(text));
  };
  return (
    <Popup at={at} label={label} className="prompt" onLeave={onLeave}>
      <textarea
        autoFocus
        ref={selectAll}
        rows={1}
        spellCheck={false}
        aria-label={label}
        aria-invalid={refusal !== undefined}
        placeholder={placeholder}
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          setRefusal(undefined);
        }}
      />
      {refusal && (
        <p className="refusal" role="alert">
          {' '}
          <Message text={refusal} />{' '}
        </p>
      )}
      {extras ? extras(finish) : <small>{label}</small>}
    </Popup>
  );
}

function selectAll(field: HTMLTextAreaElement | null): void {
  field?.select();
}

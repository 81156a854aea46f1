// The rows of a form. Each shows what the script has, and sends a change as soon as it is made.

import { useRef, useState, type ReactNode } from 'react';
import { attempt } from '../store';

interface Props<Value> {
  label: string;
  value: Value;
  change: (value: Value) => Promise<unknown>;
}

export function Row({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="row">
      <span>{label}</span>
      <div>{children}</div>
    </div>
  );
}

interface TextProps extends Props<string> {
  placeholder?: string;
  suggestions?: string[];
  autoFocus?: boolean;
}

/** What is typed is sent on Enter or on leaving the field. If it is refused it stays, to be mended. */
export function TextInput({ label, value, change, placeholder, suggestions, autoFocus }: TextProps): ReactNode {
  const [draft, setDraft] = useState<{ text: string; over: string; isRefused?: boolean }>();
  const sent = useRef<string>(undefined);
  const shown = draft?.over === value ? draft : undefined;
  const commit = (text: string) => {
    if (text === value || text === sent.current) return;
    sent.current = text;
    attempt(async () => {
      try {
        await change(text);
        setDraft((latest) => (latest?.text === text ? undefined : latest));
        sent.current = undefined;
      } catch (refusal) {
        setDraft({ text, over: value, isRefused: true });
        throw refusal;
      }
    });
  };
  return (
    <span className="text-input">
      <textarea
        rows={1}
        autoFocus={autoFocus}
        spellCheck={false}
        aria-label={label}
        aria-invalid={shown?.isRefused}
        placeholder={placeholder}
        value={shown?.text ?? value}
        onChange={({ target }) => {
          sent.current = undefined;
          setDraft({ text: target.value, over: value });
        }}
        onBlur={({ target }) => commit(target.value)}
        onKeyDown={(event) => {
          if (event.key === 'Escape') {
            sent.current = event.currentTarget.value;
            setDraft(undefined);
          }
          if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          commit(event.currentTarget.value);
        }}
      />
      {suggestions && suggestions.length > 0 && (
        <span className="suggestions codicon codicon-chevron-down">
          <select
            aria-label={`Choices for ${label}`}
            tabIndex={-1}
            value=""
            onChange={({ target }) => commit(target.value)}
          >
            <option hidden />
            {suggestions.map((text) => (
              <option key={text}>{text}</option>
            ))}
          </select>
        </span>
      )}
    </span>
  );
}

export function TextRow({ children, ...props }: TextProps & { children?: ReactNode }): ReactNode {
  return (
    <Row label={props.label}>
      <TextInput {...props} />
      {children}
    </Row>
  );
}

interface SelectProps<Value> extends Props<Value> {
  options: (readonly [value: Value, title: string])[];
}

export function SelectRow<Value extends string>({ label, value, change, options }: SelectProps<Value>): ReactNode {
  return (
    <Row label={label}>
      <select aria-label={label} value={value} onChange={({ target }) => attempt(() => change(target.value as Value))}>
        {!options.some(([option]) => option === value) && <option hidden value={value} />}
        {options.map(([option, title]) => (
          <option key={option} value={option}>
            {title}
          </option>
        ))}
      </select>
    </Row>
  );
}

export function Checkbox({ label, value, change }: Props<boolean>): ReactNode {
  return (
    <input
      type="checkbox"
      aria-label={label}
      title={label}
      checked={value}
      onChange={({ target }) => attempt(() => change(target.checked))}
    />
  );
}

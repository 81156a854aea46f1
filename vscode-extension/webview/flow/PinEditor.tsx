import { useState, type ReactNode } from 'react';
import { toWindow } from '../canvas/camera';
import { flowEditor } from '../edits';
import { plus } from '../geometry';
import type { Field } from '../host';
import { openPopup } from '../ui/Popup';
import { openPrompt, TextPopup } from '../ui/Prompt';
import { nameOfPin, pointOf, refOf, type Socket } from './pins';

type SetInput = (to: { text: string } | { value: string | number | boolean }) => Promise<unknown>;

export function inputSetter(socket: Socket): SetInput {
  const send = flowEditor();
  return (to) => send({ op: 'setInput', pin: refOf(socket), ...to });
}

/** Opens a field over the pin: for an input's value, or for an output's name. */
export function editPin(socket: Socket): void {
  if (socket.isInput) {
    if (socket.pin.kind === 'data') openPopup(<PinEditor socket={socket} set={inputSetter(socket)} />);
  } else if (socket.pin.editable) {
    const [send, { kind, label }] = [flowEditor(), socket.pin];
    openPrompt({
      at: plus(toWindow(pointOf(socket)), { x: -90, y: -17 }),
      label: kind === 'exec' ? 'Cases' : 'Name of the output',
      value: label,
      submit: (name) => send({ op: 'nameOutput', pin: refOf(socket), name }),
    });
  }
}

export function rangeOf(field: Field | undefined): string {
  if (field?.kind !== 'int' && field?.kind !== 'float') return '';
  const { min, max } = field;
  if (min === undefined) return max === undefined ? '' : `at most ${max}`;
  return max === undefined ? `at least ${min}` : `${min} to ${max}`;
}

function PinEditor({ socket, set }: { socket: Socket; set: SetInput }): ReactNode {
  const { field, type, text: formula = '' } = socket.pin;
  // Words are typed without quotes. As in a spreadsheet, `=` starts a formula in their place.
  const words = field?.kind === 'string' ? (field.value ?? (formula ? undefined : '')) : undefined;
  const [isWords, setIsWords] = useState(words !== undefined);
  const [text, setText] = useState(words ?? formula);
  const about = [type?.name, rangeOf(field)].filter(Boolean).join(', ');
  const hint = isWords ? 'Text, or = and a formula' : 'A value or a formula';
  return (
    <TextPopup
      at={plus(toWindow(pointOf(socket)), { x: 4, y: -17 })}
      label={nameOfPin(socket)}
      multiline={isWords}
      text={text}
      setText={(typed) => {
        const startsFormula = isWords && typed === '=';
        if (startsFormula) setIsWords(false);
        setText(startsFormula ? '' : typed);
      }}
      isChanged={text !== (words ?? formula)}
      submit={(typed) => set(isWords ? { value: typed } : { text: typed })}
      extras={(finish) => (
        <>
          <Slider field={field} text={text} setText={setText} release={(value) => finish(() => set({ value }))} />
          {choicesOf(field).length > 0 && (
            <div className="choices">
              {choicesOf(field)
                .filter((choice) => text === formula || choice.toLowerCase().includes(text.toLowerCase()))
                .map((choice) => (
                  <button
                    key={choice}
                    aria-pressed={choice === formula}
                    onClick={() => finish(() => set({ text: choice }))}
                  >
                    {choice}
                  </button>
                ))}
            </div>
          )}
          <small>
            {hint}
            <b>{about}</b>
          </small>
        </>
      )}
    />
  );
}

function choicesOf(field: Field | undefined): string[] {
  return field?.kind === 'choice' ? field.choices : field?.kind === 'bool' ? ['true', 'false'] : [];
}

interface SliderProps {
  field: Field | undefined;
  text: string;
  setText: (text: string) => void;
  release: (value: number) => void;
}

function Slider({ field, text, setText, release }: SliderProps): ReactNode {
  if ((field?.kind !== 'int' && field?.kind !== 'float') || field.min === undefined || field.max === undefined)
    return null;
  // About a hundred steps, each a power of ten.
  const step = field.kind === 'int' ? 1 : 10 ** Math.floor(Math.log10((field.max - field.min) / 100));
  return (
    <input
      type="range"
      aria-label="Slider"
      tabIndex={-1}
      min={field.min}
      max={field.max}
      step={step}
      value={Number(text) || 0}
      onChange={({ target }) => setText(target.value)}
      onPointerUp={({ currentTarget }) => release(currentTarget.valueAsNumber)}
    />
  );
}

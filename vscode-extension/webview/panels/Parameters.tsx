import type { ReactNode } from 'react';
import type { Parameter } from '../host';
import { Checkbox, Row, TextInput } from '../ui/fields';
import { IconButton } from '../ui/Icon';

interface Props {
  label: string;
  list: Parameter[];
  types: string[];
  takesRef: boolean;
  change: (list: Parameter[]) => Promise<unknown>;
}

export function Parameters({ label, list, types, takesRef, change }: Props): ReactNode {
  const add = () => {
    let number = list.length + 1;
    while (list.some(({ name }) => name === `value${number}`)) number++;
    return change([...list, { name: `value${number}`, type: 'float' }]);
  };
  return (
    <>
      <Row label={`${label}s`}>
        <span className="dim">{list.length === 0 && 'none'}</span>
        <IconButton icon="add" title={`Add a ${label.toLowerCase()}`} run={add} />
      </Row>
      {list.map((parameter, index) => {
        const set = (fields: Partial<Parameter>) => change(list.with(index, { ...parameter, ...fields }));
        const which = `${label.toLowerCase()} ${index + 1}`;
        return (
          <div className="parameter" key={index}>
            <TextInput label={`Name of ${which}`} value={parameter.name} change={(name) => set({ name })} />
            <TextInput
              label={`Type of ${which}`}
              value={parameter.type}
              suggestions={types}
              change={(type) => set({ type })}
            />
            <IconButton icon="close" title={`Remove ${which}`} run={() => change(list.toSpliced(index, 1))} />
            <TextInput
              label={`Default of ${which}`}
              placeholder="default"
              value={parameter.default ?? ''}
              change={(text) => set({ default: text || undefined })}
            />
            {takesRef && (
              <label className="dim">
                <Checkbox
                  label={`Pass ${which} by ref`}
                  value={parameter.ref ?? false}
                  change={(ref) => set({ ref })}
                />{' '}
                ref
              </label>
            )}
          </div>
        );
      })}
    </>
  );
}

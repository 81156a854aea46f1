import type { ReactNode } from 'react';
import { decorationOf } from '../decoration';
import { flowEditor } from '../edits';
import { inputSetter, rangeOf } from '../flow/PinEditor';
import { nameOfPin, problemsOf, refOf, socketsOf, type Socket } from '../flow/pins';
import type { FlowNode } from '../host';
import { useEditor } from '../store';
import { Row, TextRow } from '../ui/fields';
import { IconButton } from '../ui/Icon';
import { Markdown } from '../ui/Tip';
import { DeclarationForm } from './DeclarationForm';

/** The fields of what is selected, or else of the declaration that is shown. */
export function Details(): ReactNode {
  const picture = useEditor(({ picture }) => picture);
  const outline = useEditor(({ outline }) => outline);
  const only = useEditor(({ selection }) => (selection.size === 1 ? [...selection][0] : undefined));
  const isLocked = useEditor(({ trouble }) => trouble !== undefined);
  const node = picture?.kind === 'flow' ? picture.nodes.find(({ id, entry }) => id === only && !entry) : undefined;
  const declaration = outline.byAddress.get(only ?? '') ?? outline.byAddress.get(picture?.address ?? '');
  if (!node && !declaration) return null;
  return (
    <section className="details" aria-label="Details">
      <h2>
        Details <code>{node?.title ?? declaration?.title}</code>
      </h2>
      <fieldset disabled={isLocked}>
        {node ? (
          <NodeForm key={node.id} node={node} />
        ) : (
          declaration && <DeclarationForm key={declaration.address} declaration={declaration} />
        )}
      </fieldset>
    </section>
  );
}

function NodeForm({ node }: { node: FlowNode }): ReactNode {
  const sockets = socketsOf(node).filter(({ pin, isInput }) => (isInput ? pin.kind === 'data' : pin.editable));
  return (
    <div className="fields">
      {decorationOf({ problems: problemsOf(node) }).remarks}
      {node.formula !== undefined && (
        <TextRow
          label="As text"
          value={node.formula}
          change={(text) => flowEditor()({ op: 'setFormula', node: node.id, text })}
        />
      )}
      {sockets.map((socket) => (
        <PinField key={socket.pin.id} socket={socket} />
      ))}
      {node.spareInputs.map((name) => (
        <Row key={name} label={name}>
          <span className="dim" />
          <IconButton
            icon="add"
            title={`Add the pin ${name}`}
            run={() => flowEditor()({ op: 'addInput', node: node.id, name })}
          />
        </Row>
      ))}
      <TextRow
        label="Comment"
        value={node.comment}
        change={(text) => flowEditor()({ op: 'comment', node: node.id, text })}
      />
      {node.doc && <Markdown text={node.doc} />}
    </div>
  );
}

function PinField({ socket }: { socket: Socket }): ReactNode {
  const { pin, isInput } = socket;
  if (!isInput) {
    const change = (name: string) => flowEditor()({ op: 'nameOutput', pin: refOf(socket), name });
    return <TextRow label={pin.kind === 'exec' ? 'Cases' : 'Output'} value={pin.label} change={change} />;
  }
  const label = nameOfPin(socket);
  return (
    <TextRow
      label={label}
      value={pin.text ?? ''}
      placeholder={rangeOf(pin.field) || pin.type?.name}
      suggestions={pin.field?.kind === 'choice' ? pin.field.choices : undefined}
      change={(text) => inputSetter(socket)({ text })}
    >
      {pin.editable && (
        <IconButton
          icon="close"
          title={`Remove the pin ${label}`}
          run={() => flowEditor()({ op: 'removeInput', pin: refOf(socket) })}
        />
      )}
    </TextRow>
  );
}

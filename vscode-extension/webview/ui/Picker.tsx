import { Fragment, useEffect, useRef, useState, type ReactNode } from 'react';
import type { Point } from '../host';
import { attempt, messageOf } from '../store';
import { Icon } from './Icon';
import { Popup, rowAfter, useClose } from './Popup';
import { Markdown } from './Tip';

export interface Choice {
  title: string;
  group: string;
  /** A node's category, which gives the colour of its mark. */
  category: string;
  detail?: string;
  doc?: string;
  /** A word of caution, shown at the end of its row. */
  caveat?: string;
  run: () => unknown;
}

interface Props {
  at: Point;
  title: string;
  placeholder: string;
  initialQuery?: string;
  search: (query: string) => Promise<Choice[]>;
}

/** More rows than this are slow to draw, and quicker to search than to scroll. */
const ROWS_SHOWN = 400;

/** A list that is searched as the user types. */
export function Picker({ at, title, placeholder, initialQuery = '', search }: Props): ReactNode {
  const close = useClose();
  const [query, setQuery] = useState(initialQuery);
  const [found, setFound] = useState<{ query: string; choices: Choice[]; failure?: string }>();
  const [row, setRow] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const choices = found?.choices.slice(0, ROWS_SHOWN) ?? [];

  useEffect(() => {
    let isLatest = true;
    const show = (choices: Choice[], failure?: string) => {
      if (!isLatest) return;
      setFound({ query, choices, failure });
      setRow(0);
    };
    search(query).then(show, (problem: unknown) => show([], messageOf(problem)));
    return () => void (isLatest = false);
  }, [query, search]);
  useEffect(() => {
    list.current?.querySelector('.active')?.scrollIntoView({ block: 'nearest' });
  }, [row, found]);

  const choose = (choice: Choice | undefined) => {
    if (!choice) return;
    close();
    attempt(choice.run);
  };
  // Enter may come before the list has caught up with the typing.
  const accept = async () => choose(found?.query === query ? choices[row] : (await search(query))[0]);
  const isGrouped = !found?.query;
  const doc = choices[row]?.doc;
  return (
    <Popup
      at={at}
      label={title}
      className="picker"
      onKeyDown={(event) => {
        if (event.key === 'Enter' && !event.nativeEvent.isComposing) attempt(accept);
        setRow(rowAfter(event, row, choices.length));
      }}
    >
      <h2>{title}</h2>
      <label className="search">
        <Icon name="search" />
        <input
          autoFocus
          spellCheck={false}
          role="combobox"
          aria-expanded
          aria-controls="choices"
          aria-activedescendant={`choice-${row}`}
          placeholder={placeholder}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
      </label>
      <div id="choices" role="listbox" aria-busy={found?.query !== query} ref={list}>
        {choices.map((choice, index) => (
          <Fragment key={index}>
            {isGrouped && choice.group !== choices[index - 1]?.group && <h3>{choice.group}</h3>}
            <div
              id={`choice-${index}`}
              role="option"
              aria-label={choice.title}
              aria-selected={index === row}
              className={index === row ? 'active' : undefined}
              onMouseMove={() => setRow(index)}
              onClick={() => choose(choice)}
            >
              <i className={`swatch category-${choice.category}`} />
              <code>{choice.title}</code>
              <span className="detail">{choice.detail}</span>
              <small className={choice.caveat && 'caveat'}>{choice.caveat ?? (isGrouped ? '' : choice.group)}</small>
            </div>
          </Fragment>
        ))}
        {found && choices.length === 0 && <p className="dim">{found.failure ?? 'Nothing fits.'}</p>}
        {found && found.choices.length > ROWS_SHOWN && <p className="dim">Type to find the rest.</p>}
      </div>
      <footer>{doc && <Markdown text={doc} />}</footer>
    </Popup>
  );
}

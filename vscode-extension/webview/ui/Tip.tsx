import { flip, offset, shift, useFloating } from '@floating-ui/react-dom';
import MarkdownText from 'markdown-to-jsx/react';
import { useLayoutEffect, type DOMAttributes, type ReactNode } from 'react';
import { state, update, useEditor } from '../store';

const DELAY_MS = 450;
let timer: number | undefined;

export function hideTip(): void {
  clearTimeout(timer);
  if (state().tip) update({ tip: undefined });
}

/** The handlers that give an element a tooltip. The innermost element under the pointer wins. */
export function withTip(content: () => ReactNode): DOMAttributes<Element> {
  return {
    onMouseOver(event) {
      event.stopPropagation();
      hideTip();
      if (event.buttons) return;
      const element = event.currentTarget;
      timer = setTimeout(() => {
        const shown = content();
        if (shown && element.isConnected && !state().popup) {
          update({ tip: { content: shown, near: element.getBoundingClientRect() } });
        }
      }, DELAY_MS);
    },
    onMouseOut: hideTip,
  };
}

export function CurrentTip(): ReactNode {
  const tip = useEditor(({ tip }) => tip);
  return tip && <Tip near={tip.near}>{tip.content}</Tip>;
}

export function Tip({
  near,
  side = 'top',
  children,
}: {
  near: DOMRect;
  side?: 'top' | 'bottom';
  children: ReactNode;
}): ReactNode {
  const middleware = [offset(8), flip(), shift({ padding: 6, crossAxis: true })];
  const { refs, floatingStyles } = useFloating({ strategy: 'fixed', placement: `${side}-start`, middleware });
  useLayoutEffect(() => {
    refs.setReference({ getBoundingClientRect: () => near });
  }, [refs, near]);
  return (
    <div className="tip" role="tooltip" ref={refs.setFloating} style={floatingStyles}>
      {children}
    </div>
  );
}

const Words = ({ children }: { children?: ReactNode }) => children;

/** Documentation comes from scripts and hosts, so its HTML stays text and it gets no links or images. */
export function Markdown({ text }: { text: string }): ReactNode {
  const options = { disableParsingRawHTML: true, forceBlock: true, overrides: { a: Words, img: Words } };
  return (
    <div className="markdown">
      <MarkdownText options={options}>{text}</MarkdownText>
    </div>
  );
}

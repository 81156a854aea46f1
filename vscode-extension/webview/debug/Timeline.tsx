// The recorded frames of a debugged run, with what the instance in focus did in them. Both pages show it.

import './timeline.css';
import { useState, type ReactNode } from 'react';
import type { Activity, Control, Moment } from '../../src/debug/protocol';

/** How many of the latest moments are spelled out. */
const LISTED = 8;

interface Props {
  activity: Activity;
  control: (control: Control) => void;
  remark?: string;
}

function titleOf({ event, subject }: Moment): string {
  return event === 'transition' ? subject.replace('->', '→') : `${event} ${subject}`.trim();
}

export function Timeline({ activity, control, remark }: Props): ReactNode {
  const { frame, firstFrame, stopped, timeline } = activity;
  // While the thumb is held, it and its scale stay put, whatever the world has got to.
  const [held, hold] = useState<{ frame: number; first: number; last: number }>();
  const [first, last] = [held?.first ?? firstFrame, held?.last ?? Math.max(activity.lastFrame, frame)];
  const button = (icon: string, title: string, action: Control) => (
    <button title={title} aria-label={title} onClick={() => control(action)}>
      <span className={`codicon codicon-${icon}`} />
    </button>
  );
  const scrub = (to: number) => {
    if (held) hold({ ...held, frame: to });
    control({ do: 'goTo', frame: to });
  };
  return (
    <section className="timeline" aria-label="Timeline">
      <div className="transport">
        {button('chevron-left', 'Back a Frame', { do: 'back' })}
        {stopped
          ? button('debug-continue', 'Continue', { do: 'continue' })
          : button('debug-pause', 'Pause', { do: 'pause' })}
        {button('chevron-right', 'Forward a Frame', { do: 'forward' })}
        <div className="track">
          {timeline.map(
            (moment, index) =>
              moment.frame >= first &&
              moment.frame <= last && (
                <i
                  key={index}
                  className={moment.event}
                  style={{ left: `${(100 * (moment.frame - first)) / (last - first || 1)}%` }}
                />
              ),
          )}
          <input
            type="range"
            aria-label="Frame"
            min={first}
            max={last}
            value={held?.frame ?? frame}
            onPointerDown={() => hold({ frame, first, last })}
            onLostPointerCapture={() => hold(undefined)}
            onPointerUp={() => hold(undefined)}
            onChange={({ target }) => scrub(target.valueAsNumber)}
          />
        </div>
        <output>frame {frame}</output>
      </div>
      <div className="moments">
        <button className="instance" title="Choose the instance" onClick={() => control({ do: 'choose' })}>
          <span className={`codicon codicon-${activity.chosen ? 'pinned' : 'chevron-down'}`} /> {activity.instance}
        </button>
        {remark && <em>{remark}</em>}
        {timeline
          .filter((moment) => moment.frame <= frame)
          .slice(-LISTED)
          .reverse()
          .map((moment, index) => (
            <button key={index} className={moment.event} title="Go to this frame" onClick={() => scrub(moment.frame)}>
              <small>{moment.frame}</small> {titleOf(moment)}
            </button>
          ))}
      </div>
    </section>
  );
}

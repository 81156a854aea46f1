// The lines of `versa test --format json`.

/** Lines and columns count from 1, and columns count code points. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface ErrorEvent extends Place {
  event: 'error';
  code: string;
  message: string;
  help?: string;
  /** Innermost first. A compile error has none. */
  stack?: (Place & { body: string })[];
}

export interface OutputEvent {
  event: 'output';
  level: 'print' | 'debug' | 'info' | 'warning' | 'error';
  category?: string;
  text: string;
}

export type TestEvent =
  (Place & { event: 'start'; name: string }) | OutputEvent | ErrorEvent | { event: 'end'; passed: boolean };

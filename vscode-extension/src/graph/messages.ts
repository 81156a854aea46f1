// What the extension and the graph's webview say to each other.

export type ToWebview =
  /** `chosen` is one of `names`, or none for the whole script. */
  { type: 'picture'; svg: string; names: string[]; chosen: string | undefined } | { type: 'problem'; text: string };

export type FromWebview = { type: 'ready' } | { type: 'choose'; name: string | undefined };

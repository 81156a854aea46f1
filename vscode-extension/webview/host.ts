// The line to the extension.

import { isRefusal, type Calls, type ToWebview } from '../src/graph/messages';
import type { Address } from '../src/graph/protocol';

export type * from '../src/graph/messages';
export type * from '../src/graph/protocol';

/** What VS Code keeps for this editor while its window is closed. */
export interface Remembered {
  address?: Address;
  showsPanels: boolean;
  showsMinimap: boolean;
  followsCursor: boolean;
}

export const vscode = acquireVsCodeApi<Remembered>();

const waiting = new Map<number, (result: unknown) => void>();
let calls = 0;

/** A refusal is thrown, as an error with its reason. */
export async function ask<Name extends keyof Calls>(
  name: Name,
  params: Calls[Name]['params'],
): Promise<Calls[Name]['result']> {
  const id = ++calls;
  vscode.postMessage({ id, name, params });
  const result = await new Promise((resolve) => waiting.set(id, resolve));
  if (isRefusal(result)) throw new Error(result.refused);
  return result as Calls[Name]['result'];
}

export function listen(receive: (message: Exclude<ToWebview, { type: 'answer' }>) => void): void {
  window.addEventListener('message', ({ data }: MessageEvent<ToWebview>) => {
    if (data.type !== 'answer') {
      receive(data);
      return;
    }
    waiting.get(data.id)?.(data.result);
    waiting.delete(data.id);
  });
}

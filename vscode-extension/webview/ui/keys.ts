const IS_MAC = navigator.userAgent.includes('Mac');

const NAMES: Record<string, string> = { ' ': 'Space', Backspace: 'Delete', '=': '+' };

/** The key in the form of an action's `shortcut`. Letters of other alphabets count as those at their place. */
export function shortcutOf(event: KeyboardEvent): string {
  const isSign = event.key.length === 1 && !/[\p{L} ]/u.test(event.key);
  const letter = /^[a-z]$/i.test(event.key) ? event.key : isSign ? undefined : /^Key(.)$/.exec(event.code)?.[1];
  const key = letter?.toUpperCase() ?? NAMES[event.key] ?? event.key.replace('Arrow', '');
  const held = [
    (event.ctrlKey || event.metaKey) && 'Ctrl',
    event.altKey && 'Alt',
    event.shiftKey && !isSign && 'Shift',
  ];
  return [...held.filter(Boolean), key].join('+');
}

export function shortcutLabel(shortcut: string): string {
  return IS_MAC ? shortcut.replaceAll('Ctrl', '⌘').replaceAll('Alt', '⌥') : shortcut;
}

import * as vscode from 'vscode';
import type { Edited, Range, TextEdit } from './protocol';

/** The group that has the script's text in a tab. */
export function columnShowing(script: vscode.Uri): vscode.ViewColumn | undefined {
  const isText = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.toString() === script.toString();
  return vscode.window.tabGroups.all.find((group) => group.tabs.some(isText))?.viewColumn;
}

/** Opens a script's text in another group than the active one. */
export async function showText(script: vscode.Uri): Promise<void> {
  const column = columnShowing(script);
  const isElsewhere = column !== undefined && column !== vscode.window.tabGroups.activeTabGroup.viewColumn;
  await vscode.commands.executeCommand(
    'vscode.openWith',
    script,
    'default',
    isElsewhere ? column : vscode.ViewColumn.Beside,
  );
}

function asRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** The text behind a graph editor. */
export class TextSide implements vscode.Disposable {
  private readonly highlight = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor('editor.selectionHighlightBackground'),
    outlineColor: new vscode.ThemeColor('contrastActiveBorder'),
    outlineStyle: 'dotted',
    outlineWidth: '1px',
    overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.selectionHighlightForeground'),
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });

  constructor(readonly document: vscode.TextDocument) {}

  /** Applies the edits as one step of undo, unless the document has moved on from `version`. */
  async apply({ edits, elsewhere }: Edited, version: number): Promise<boolean> {
    if (this.document.version !== version) return false;
    const change = new vscode.WorkspaceEdit();
    const add = (uri: vscode.Uri, list: TextEdit[]) => {
      for (const { range, newText } of list) change.replace(uri, asRange(range), newText);
    };
    add(this.document.uri, edits);
    for (const [uri, list] of Object.entries(elsewhere)) add(vscode.Uri.parse(uri), list);
    // VS Code checks the version once more, against what has been typed but not yet reported.
    return change.size === 0 || vscode.workspace.applyEdit(change);
  }

  /** The range is highlighted and not selected, so that typing in the text never replaces it. */
  mark(place: Range | undefined): void {
    const range = place && asRange(place);
    for (const editor of vscode.window.visibleTextEditors.filter(({ document }) => document === this.document)) {
      editor.setDecorations(this.highlight, range ? [range] : []);
      if (!range) continue;
      editor.selection = new vscode.Selection(range.start, range.start);
      editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }

  dispose(): void {
    this.highlight.dispose();
  }
}

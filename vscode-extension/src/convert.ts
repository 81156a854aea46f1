import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf, Problem } from './problem';
import type { Program } from './program';
import { nameOf, openDocument, type ScriptFiles } from './scripts';

const FORMS = [
  { label: 'Text', description: '.vs', detail: 'To write, review and merge' },
  { label: 'JSON graph', description: '.vsg', detail: 'For other tools' },
  { label: 'Binary graph', description: '.vsb', detail: 'To ship with a game' },
];

/** Writes a script in another form, beside itself. */
export async function convertScript(program: Program, files: ScriptFiles, script: vscode.Uri): Promise<void> {
  const source = await files.of(script);
  const { name: stem, ext: ending } = path.parse(source.argument);
  const others = FORMS.filter((form) => form.description !== ending);
  const form = await vscode.window.showQuickPick(others, { title: `Convert ${nameOf(script)} to` });
  const target = form && (await chooseTarget(script, stem + form.description));
  if (!target) return;
  if (openDocument(target)?.isDirty)
    throw new Problem(`${nameOf(target)} has unsaved changes. Save or close it first.`);

  const args = ['convert', source.argument, '--output', target.fsPath];
  await program.output({ args, folder: source.folder }).catch((problem: unknown) => {
    const remedies = problem instanceof Problem ? problem.remedies : [];
    throw new Problem(`${nameOf(script)} was not converted. ${messageOf(problem)}`, ...remedies);
  });
  if (target.path.endsWith('.vsb')) {
    void vscode.window.showInformationMessage(`Wrote ${vscode.workspace.asRelativePath(target)}.`);
  } else {
    await vscode.window.showTextDocument(target, { preview: false });
  }
}

/** The dialog asks before it replaces a file, so it appears then, and when the script has no folder. */
async function chooseTarget(script: vscode.Uri, name: string): Promise<vscode.Uri | undefined> {
  const hasFolder = script.scheme === 'file';
  const folder = hasFolder ? path.dirname(script.fsPath) : vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const defaultUri = vscode.Uri.file(path.join(folder ?? os.homedir(), name));
  if (hasFolder && !fs.existsSync(defaultUri.fsPath)) return defaultUri;
  return vscode.window.showSaveDialog({ defaultUri, title: `Convert ${nameOf(script)} to` });
}

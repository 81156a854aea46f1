import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { Problem } from './problem';

export const LANGUAGE = 'versa';
/** The documents that the language server follows. */
export const SCHEMES = ['file', 'untitled'];

const ENDING = /\.vs[gb]?$/;
const OTHER_INPUT = /(\.level|\.template|\/versa\.toml)$/;

/** A script as the `versa` program can read it. */
export interface ScriptFile {
  /** Where to start the program. Its messages spell paths from here. */
  folder: string;
  /** The script, as an argument. */
  argument: string;
}

export function nameOf(script: vscode.Uri): string {
  return path.posix.basename(script.path);
}

export function openDocument(script: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === script.toString());
}

function isScript(document: vscode.TextDocument): boolean {
  return document.languageId === LANGUAGE || ENDING.test(document.uri.path);
}

/** A graph editor and a binary graph have a tab but no text editor. */
export function activeScript(): vscode.Uri {
  const document = vscode.window.activeTextEditor?.document;
  if (document && isScript(document)) return document.uri;
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const hasFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  if (hasFile && (ENDING.test(input.uri.path) || openDocument(input.uri)?.languageId === LANGUAGE)) return input.uri;
  throw new Problem('Open a Versa script first.');
}

/** Saves what a run may read: any script could be imported. */
export async function saveScripts(): Promise<void> {
  for (const document of vscode.workspace.textDocuments) {
    const isInput = isScript(document) || OTHER_INPUT.test(document.uri.path);
    if (isInput && document.uri.scheme === 'file' && document.isDirty && !(await document.save())) {
      throw new Problem(`${nameOf(document.uri)} could not be saved, so nothing was run.`);
    }
  }
}

/** Gives each script a file: its own if that holds what the editor shows, and otherwise a temporary copy. */
export class ScriptFiles implements vscode.Disposable {
  private copies: string | undefined;

  async of(script: vscode.Uri): Promise<ScriptFile> {
    if (script.scheme === 'file' && !openDocument(script)?.isDirty) return ownFile(script);
    const document = await vscode.workspace.openTextDocument(script);
    this.copies ??= fs.mkdtempSync(path.join(os.tmpdir(), 'versa-'));
    const folder = path.join(this.copies, createHash('sha256').update(script.toString()).digest('hex').slice(0, 16));
    const name = nameOf(script) + (ENDING.test(script.path) ? '' : '.vs');
    // Written in one turn of the event loop, so that two commands never mix their texts.
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, name), document.getText());
    return { folder, argument: asArgument(name) };
  }

  dispose(): void {
    if (this.copies) fs.rmSync(this.copies, { recursive: true, force: true });
  }
}

function ownFile(script: vscode.Uri): ScriptFile {
  const folder = vscode.workspace.getWorkspaceFolder(script)?.uri.fsPath ?? path.dirname(script.fsPath);
  return { folder, argument: asArgument(path.relative(folder, script.fsPath)) };
}

function asArgument(relativePath: string): string {
  return relativePath.startsWith('-') ? `.${path.sep}${relativePath}` : relativePath;
}

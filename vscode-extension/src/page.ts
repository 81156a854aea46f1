import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Nothing from a script is written here: it all comes by message, and is shown as text. */
export function page(webview: vscode.Webview, assets: vscode.Uri, entry = 'main'): string {
  const nonce = randomUUID();
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const own = webview.cspSource;
  const policy = `default-src 'none'; style-src ${own}; font-src ${own}; script-src 'nonce-${nonce}'`;
  return /* html */ `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="stylesheet" href="${asset(`${entry}.css`)}" />
      </head>
      <body>
        <div id="root"></div>
        <script nonce="${nonce}" src="${asset(`${entry}.js`)}"></script>
      </body>
    </html>`;
}

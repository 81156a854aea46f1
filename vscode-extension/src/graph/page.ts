import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** Nothing from a script is written here. The picture comes by message and shows as an image, which runs no code. */
export function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomUUID();
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; img-src data:; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return /* html */ `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <link rel="stylesheet" href="${asset('graph.css')}" />
      </head>
      <body>
        <header>
          <select id="choice" aria-label="Chart or graph"></select>
          <button id="zoom-out" title="Zoom out (-)" aria-label="Zoom out">−</button>
          <button id="actual-size" title="Actual size (1)"></button>
          <button id="zoom-in" title="Zoom in (+)" aria-label="Zoom in">+</button>
          <button id="fit" title="Fit to the width (0)">Fit</button>
        </header>
        <main id="canvas" tabindex="0"><img id="picture" draggable="false" hidden /></main>
        <details id="problem" hidden>
          <summary id="headline"></summary>
          <pre id="report"></pre>
        </details>
        <script nonce="${nonce}" src="${asset('graph.js')}"></script>
      </body>
    </html>`;
}

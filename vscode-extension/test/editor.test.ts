// The packaged extension in real VS Code. These are one test program, so that it is packaged and installed once.

import './editor/writing';
import './editor/running';
import './editor/testing';
import './editor/graph-first';
import './editor/graph-text';
import './editor/graph-flow';
import './editor/graph-chart';
import './editor/debugging';
import './editor/setup';
import './editor/picture';

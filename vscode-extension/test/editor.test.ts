// The packaged extension in real VS Code. These are one test program, so that it is packaged and installed once.

import './editor/writing';
import './editor/running';
import './editor/testing';
import './editor/graphs';
import './editor/setup';
import './editor/picture';

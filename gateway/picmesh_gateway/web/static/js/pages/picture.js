// A picture on a page of its own. Each module attaches itself to the part that it serves.

import "../messages.js";
import "../shell.js";
import "../stage.js";
import "../gestures.js";
import "../zooming.js";
import "../editing.js";
import "../removing.js";
import "../dropping.js";

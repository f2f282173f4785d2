// The search page.

import "./base.js";
import "../results.js";
import "../scrolling.js";
import "../facets.js";
import "../grid-keys.js";
import "../marks.js";
import "../selection.js";
import "../progress.js";

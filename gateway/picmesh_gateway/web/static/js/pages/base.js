// Any page with the top bar. It can show a picture in a dialog.

import "./picture.js";
import "../searchbox.js";
import "../viewer.js";

"""`tether PARENT COMMAND...` becomes the command, which on Linux then ends when its parent does."""

import ctypes
import os
import signal
import sys

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    _, parent, *command = sys.argv
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    if os.getppid() == int(parent):  # or it died before it could be watched
        os.execv(command[0], command)
